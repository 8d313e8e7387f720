package io.pollux.http.internal.stream;

import java.io.IOException;
import java.io.Serial;

/** What a body or a stream fails with that the memory budget has no room for. */
public final class OutOfBudget extends IOException {
  @Serial private static final long serialVersionUID = 1;

  public OutOfBudget(String message) {
    super(message);
  }
}

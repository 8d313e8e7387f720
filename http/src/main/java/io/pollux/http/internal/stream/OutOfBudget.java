package io.pollux.http.internal.stream;

import java.io.IOException;
import java.io.Serial;

/** What a body fails with whose producer was refused, since it could not be slowed. */
public final class OutOfBudget extends IOException {
  @Serial private static final long serialVersionUID = 1;

  public OutOfBudget() {
    super("bufferBudgetBytes is used up, and a feed cannot be slowed");
  }
}

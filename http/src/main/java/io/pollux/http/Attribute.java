package io.pollux.http;

import static java.util.Objects.requireNonNull;

/**
 * The key of a value that a filter leaves on a request for its handler. Each key is distinct,
 * whatever its name, so keep it in a constant.
 *
 * {@snippet :
 * static final Attribute<User> USER = new Attribute<>("user");
 * }
 *
 * @param <T> the value
 * @see Request#withAttribute
 */
@SuppressWarnings("UnusedTypeParameter") // it types Request.attribute
public final class Attribute<T> {
  private final String name;

  /** Creates a key. The name is only for messages. */
  public Attribute(String name) {
    this.name = requireNonNull(name, "name");
  }

  /** Returns the name. */
  @Override
  public String toString() {
    return name;
  }
}

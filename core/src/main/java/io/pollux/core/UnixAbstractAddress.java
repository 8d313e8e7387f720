package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.internal.sys.Printable;
import java.io.Serial;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The name of a Unix socket in Linux's abstract namespace. It has no file, so it cannot go stale,
 * and no permissions: any process of the network namespace can connect. For a path, use the JDK's
 * {@link UnixDomainSocketAddress}.
 */
public final class UnixAbstractAddress extends SocketAddress {
  @Serial private static final long serialVersionUID = 1;

  /** The name, without the leading NUL. */
  private final byte[] name;

  private UnixAbstractAddress(byte[] name) {
    this.name = name;
  }

  /** Returns the address with this name in UTF-8, which other tools show after an {@code @}. */
  public static UnixAbstractAddress of(String name) {
    return new UnixAbstractAddress(name.getBytes(UTF_8));
  }

  /** Returns the address with exactly these bytes after the leading NUL: from 1 to 107 of them. */
  public static UnixAbstractAddress of(byte[] name) {
    return new UnixAbstractAddress(name.clone());
  }

  /** Returns a copy of the name. */
  public byte[] name() {
    return name.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof UnixAbstractAddress that && Arrays.equals(name, that.name);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(name);
  }

  @Override
  public String toString() {
    return "@" + Printable.of(name);
  }
}

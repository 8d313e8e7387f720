package io.pollux.core.internal.sys;

/** A stranger's bytes as text that cannot forge a line of a log. */
public final class Printable {

  private Printable() {}

  public static String of(byte[] bytes) {
    return io.pollux.linux.Printable.of(bytes);
  }
}

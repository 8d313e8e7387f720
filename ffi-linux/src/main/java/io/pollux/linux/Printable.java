package io.pollux.linux;

import java.util.HexFormat;

/** Shows a stranger's bytes in a message, where a control character could forge a line of a log. */
public final class Printable {
  private Printable() {}

  public static String of(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (byte b : bytes) {
      if (b >= ' ' && b <= '~') {
        text.append((char) b);
      } else {
        text.append("\\x").append(HexFormat.of().toHexDigits(b));
      }
    }
    return text.toString();
  }
}

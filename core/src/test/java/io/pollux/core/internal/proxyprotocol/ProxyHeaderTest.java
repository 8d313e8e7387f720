package io.pollux.core.internal.proxyprotocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.net.ProtocolException;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyHeaderTest {
  private static final String V2 = "0d0a0d0a000d0a515549540a";

  private static byte[] wire(String header) {
    return header.startsWith("2 ")
        ? HexFormat.of().parseHex(V2 + header.substring(2).replace(" ", ""))
        : (header + "\r\n").getBytes(ISO_8859_1);
  }

  private static String parse(byte[] wire) throws ProtocolException {
    ProxyHeader header = new ProxyHeader();
    for (int i = 0; i < wire.length; i++) {
      if (header.add(wire[i])) {
        ProxyHeader.Ends ends = header.ends();
        return (wire.length - 1 - i)
            + " left"
            + (ends == null ? "" : " " + ends.client() + " " + ends.server());
      }
    }
    return "unfinished";
  }

  @ParameterizedTest
  @CsvSource({
    "PROXY TCP4 192.0.2.1 192.0.2.2 65535 80, 0 left /192.0.2.1:65535 /192.0.2.2:80",
    "PROXY TCP6 ::2 ::ffff:192.0.2.2 1 2, 0 left /[0:0:0:0:0:0:0:2]:1 /192.0.2.2:2",
    "PROXY UNKNOWN anything, 0 left",
    "2 21 11 000c c0000201 c0000202 ffff 0050 aa, 1 left /192.0.2.1:65535 /192.0.2.2:80",
    "2 21 11 0010 c0000201 c0000202 0001 0002 04000100, 0 left /192.0.2.1:1 /192.0.2.2:2",
    "2 21 21 0024 00000000000000000000000000000002 00000000000000000000000000000003 0001 0002, 0 left /[0:0:0:0:0:0:0:2]:1 /[0:0:0:0:0:0:0:3]:2",
    "PROXY UNKNOWN, 0 left",
    "PROXY TCP4 0.0.0.0 10.0.0.100 0 10, 0 left /0.0.0.0:0 /10.0.0.100:10",
    "PROXY TCP6 ::0002 0:0::00a0 1 2, 0 left /[0:0:0:0:0:0:0:2]:1 /[0:0:0:0:0:0:0:a0]:2",
    "2 21 32 0000, 0 left",
    "2 20 ff 0000, 0 left",
    "2 20 11 0000 aa, 1 left",
    "2 21 00 0002 aa, unfinished"
  })
  void aHeaderEndsWhereItShould(String header, String expected) throws Exception {
    assertThat(parse(wire(header))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET / HTTP/1.1",
        "PROXY TCP4 localhost 192.0.2.2 1 2",
        "PROXY TCP4 192.0.2.256 192.0.2.2 1 2",
        "PROXY TCP4 192.0.2.1 192.0.2.2 65536 2",
        "PROXY TCP6 192.0.2.1 192.0.2.2 1 2",
        "PROXY TCP4 010.0.0.1 192.0.2.2 1 2",
        "PROXY TCP4 192.0.2.1 192.0.2.02 1 2",
        "PROXY TCP4 192.0.2.1 192.0.2.2 01 2",
        "PROXY TCP4 192.0.2.1 192.0.2.2 1 00",
        "PROXY TCP6 ::ffff:010.0.0.1 ::2 1 2",
        "PROXY TCP6 ::00002 ::2 1 2",
        "PROXY UNKNOWNX",
        "PROXY UDP4 192.0.2.1 192.0.2.2 1 2",
        "2 21 41 0000",
        "2 21 13 0000",
        "2 21 f1 0000",
        "2 11 11 0000",
        "2 21 11 000b"
      })
  void aBadOneIsRefused(String header) {
    assertThatThrownBy(() -> parse(wire(header))).isInstanceOf(ProtocolException.class);
  }

  @Test
  void aLineHasAtMost107Bytes() throws Exception {
    assertThat(parse(wire("PROXY UNKNOWN" + " ".repeat(92)))).isEqualTo("0 left");
    assertThatThrownBy(() -> parse(wire("PROXY UNKNOWN" + " ".repeat(93))))
        .hasMessageContaining("107");
  }

  @Test
  void damageCausesNoOtherException() {
    for (int seed = 0; seed < 20_000; seed++) {
      Random random = new Random(seed);
      byte[] wire =
          wire(
              seed % 2 == 0
                  ? "PROXY TCP6 ::2 ::ffff:192.0.2.2 1 2"
                  : "2 21 11 000c" + "00".repeat(200));
      wire[random.nextInt(Math.min(36, wire.length))] = (byte) random.nextInt();

      Throwable thrown = catchThrowable(() -> parse(wire));

      assertThat(thrown == null || thrown instanceof ProtocolException)
          .as("seed %d: %s", seed, thrown)
          .isTrue();
    }
  }
}

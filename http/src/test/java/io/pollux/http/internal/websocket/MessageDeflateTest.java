package io.pollux.http.internal.websocket;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.Output;
import io.pollux.core.internal.control.MemoryAccount;
import io.pollux.http.internal.stream.NoAccount;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages whose senders end blocks with BFINAL, as RFC 7692 lets them in section 7.2.3.4. */
class MessageDeflateTest {
  private static final MemoryAccount UNCOUNTED = NoAccount.INSTANCE;

  private static byte[] inflate(MessageDeflate deflate, byte[] payload, int maxBytes)
      throws BadFrame {
    return deflate.inflate(deflate.measure(payload, maxBytes));
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }

  /** Compresses the text from {@code start} on, and may refer to what is before that. */
  private static byte[] blocks(byte[] text, int start, int end, boolean last) {
    Deflater zlib = new Deflater(6, true);
    zlib.setDictionary(text, 0, start);
    zlib.setInput(text, start, end - start);
    if (last) {
      zlib.finish();
    }
    byte[] packed = new byte[2 * (end - start) + 64];
    int length = zlib.deflate(packed, 0, packed.length, Deflater.SYNC_FLUSH);
    zlib.end();
    return Arrays.copyOf(packed, length);
  }

  @ParameterizedTest
  @CsvSource({"f348cdc9c9070000", "f348cdc9c90700", "f248cdc9c90700"})
  void theNextMessageCanReferBackHoweverOneEnds(String hello) throws Exception {
    MessageDeflate deflate = new MessageDeflate(false, true, UNCOUNTED);
    assertThat(inflate(deflate, hex(hello), 99)).asString(US_ASCII).isEqualTo("Hello");
    assertThat(inflate(deflate, hex("f200110000"), 99)).asString(US_ASCII).isEqualTo("Hello");
    deflate.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void blocksAfterAFinalOneAreInflatedToo(boolean keepsContext) throws Exception {
    Random random = new Random(1);
    byte[] text = new byte[400_000];
    for (int i = 0; i < text.length; i++) {
      text[i] = i < 30_000 || i % 50 == 0 ? (byte) random.nextInt() : text[i - 30_000];
    }
    MessageDeflate deflate = new MessageDeflate(false, keepsContext, UNCOUNTED);
    for (int start = 0; start < text.length; start += 100_000) {
      byte[] known = keepsContext ? text : Arrays.copyOfRange(text, start, text.length);
      int from = keepsContext ? start : 0;
      int cut = from + 1 + random.nextInt(60_000);
      Output payload =
          new Output()
              .write(blocks(known, from, cut, true))
              .write(blocks(known, cut, from + 70_000, true))
              .write(blocks(known, from + 70_000, from + 100_000, false));

      byte[] message =
          inflate(deflate, Arrays.copyOf(payload.toByteArray(), payload.size() - 4), 100_000);

      assertThat(Arrays.mismatch(message, Arrays.copyOfRange(text, start, start + 100_000)))
          .isEqualTo(-1);
    }
    deflate.close();
  }

  @Test
  void aMessageOfNothingButFinalBlocksIsRefused() {
    MessageDeflate deflate = new MessageDeflate(false, false, UNCOUNTED);
    assertThatThrownBy(() -> inflate(deflate, hex("0300".repeat(1000)), 99))
        .hasMessageContaining("too many final blocks");
  }
}

package io.pollux.scheduler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.testing.Splits;
import java.net.ProtocolException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class ProtocolsTest {
  private static final List<String> TEXTS =
      List.of("first", "", "grüße", "\uFFFD😀", "ab", "aab a", "x".repeat(40));

  @Test
  void everyCodecGivesTheSameMessagesAtEverySplit() throws Exception {
    List<byte[]> frames = TEXTS.stream().map(text -> text.getBytes(UTF_8)).toList();
    assertEverySplit(Protocols.lines(), TEXTS);
    assertEverySplit(Protocols.withIds(Protocols.lines()), TEXTS);
    assertEverySplit(Protocols.delimited(bytes("abc")), frames);
    assertEverySplit(Protocols.delimited(new byte[] {0}), frames);
    assertEverySplit(Protocols.lengthPrefixed(), frames);
    assertEverySplit(Protocols.withIds(Protocols.lengthPrefixed()), frames);
  }

  @Test
  void delimiterIsFoundWhereAPlainSearchFindsIt() throws Exception {
    Random random = new Random(7);
    for (int i = 0; i < 3000; i++) {
      String delimiter = word(random, 1 + random.nextInt(3));
      String text = word(random, random.nextInt(8));
      Protocol<byte[], byte[]> protocol = Protocols.delimited(bytes(delimiter));
      int end = (text + delimiter).indexOf(delimiter);
      assertThat(
              decode(protocol, bytes(text + delimiter), random.nextInt(text.length() + 1))
                  .getFirst())
          .asString()
          .isEqualTo(text.substring(0, end));
      Throwable refusal =
          catchThrowable(() -> protocol.newCodec().encode(bytes(text), new Output()));
      assertThat(refusal != null)
          .as("%s is refused before %s", text, delimiter)
          .isEqualTo(end < text.length());
    }
  }

  @Test
  void limitIsExactInBothDirectionsAndNeedsNoBody() throws Exception {
    assertThat(decode(Protocols.lines(3), bytes("abc\r\nabc\n"), 4)).containsExactly("abc", "abc");
    assertThatThrownBy(() -> decode(Protocols.lines(3), bytes("abcd\n"), 0))
        .hasMessageContaining("limit of 3");
    assertThatThrownBy(() -> decode(Protocols.lines(3), bytes("never ends"), 0))
        .isInstanceOf(ProtocolException.class);
    assertThatThrownBy(() -> Protocols.lines(3).newCodec().encode("abcd", new Output()))
        .isInstanceOf(ProtocolException.class);
    assertThat(decode(Protocols.lengthPrefixed(1), new byte[] {0, 0, 0, 1, 9}, 0)).hasSize(1);
    assertThatThrownBy(() -> decode(Protocols.lengthPrefixed(1), new byte[] {0, 0, 0, 2}, 0))
        .hasMessageContaining("limit of 1");
    assertThatThrownBy(() -> decode(Protocols.lengthPrefixed(), new byte[] {-1, -1, -1, -1}, 0))
        .hasMessageContaining("4294967295");
  }

  @ParameterizedTest
  @ValueSource(strings = {"636166e9", "ff", "e697", "c080", "eda080", "f4908080"})
  void lineThatIsNotUtf8IsRefused(String hex) {
    assertThatThrownBy(() -> decode(Protocols.lines(), HexFormat.of().parseHex(hex + "0a"), 0))
        .isInstanceOf(ProtocolException.class)
        .hasMessageContaining("not UTF-8");
  }

  @Test
  void lineThatWouldForgeAnotherIsRefused() {
    assertThatThrownBy(() -> Protocols.lines().newCodec().encode("one\ntwo", new Output()))
        .hasMessageContaining("contains its delimiter");
  }

  private static <T> void assertEverySplit(Protocol<T, T> protocol, List<T> messages)
      throws Exception {
    Output wire = new Output();
    for (T message : messages) {
      protocol.newCodec().encode(message, wire);
    }
    for (int cut = 0; cut <= wire.size(); cut++) {
      assertThat(decode(protocol, wire.toByteArray(), cut))
          .as("cut at %d", cut)
          .containsExactlyElementsOf(messages);
    }
  }

  private static <T> List<T> decode(Protocol<T, T> protocol, byte[] wire, int cut)
      throws Exception {
    return Splits.decode(wire, cut, Input::of, Input::available, protocol.newCodec()::decode);
  }

  private static String word(Random random, int length) {
    return random
        .ints(length, 0, 2)
        .mapToObj(i -> i == 0 ? "a" : "b")
        .collect(Collectors.joining());
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}

package io.pollux.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.testing.Splits;
import java.net.ProtocolException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RespCodecTest {
  @Test
  void everyKindOfValueSurvivesEverySplit() throws Exception {
    String wire =
        "+OK\r\n-ERR no\r\n:-42\r\n$4\r\na\r\nb\r\n$0\r\n\r\n$-1\r\n*0\r\n*2\r\n*1\r\n:1\r\n$1\r\nx\r\n";
    String inline = "*2\r\n$3\r\nGET\r\n$1\r\nk\r\n";
    for (int cut = 0; cut <= wire.length() + 9; cut++) {
      Output again = new Output();
      decode(wire + "GET   k\r\n", cut).forEach(value -> new RespCodec().encode(value, again));
      assertThat(again.toByteArray()).asString().as("cut at %d", cut).isEqualTo(wire + inline);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$-2\r\n",
        "$\r\n",
        "$1x\r\n",
        "$99999999\r\n",
        "$1\r\nabc",
        "*-2\r\n",
        "*999999999\r\n",
        ":99999999999999999999\r\n",
        "*1\r\nPING\r\n"
      })
  void malformedInputIsRefused(String wire) {
    assertThatThrownBy(() -> decode(wire, 0)).isInstanceOf(ProtocolException.class);
  }

  @Test
  void endlessLinesAndNestingAreRefused() {
    assertThatThrownBy(() -> decode("x".repeat(70_000), 0)).hasMessageContaining("64 KiB");
    assertThatThrownBy(() -> decode("*1\r\n".repeat(33), 0)).hasMessageContaining("too deep");
  }

  private static List<Resp> decode(String wire, int cut) throws Exception {
    return Splits.decode(
        wire.getBytes(UTF_8), cut, Input::of, Input::available, new RespCodec()::decode);
  }
}

package io.pollux.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Little-endian numbers and varints, against the JDK's buffers and Protocol Buffers' rules. */
class NumbersTest {
  private static Input bytes(String hex) {
    return Input.of(HexFormat.of().parseHex(hex));
  }

  private static byte[] written(Consumer<Output> writer) {
    Output output = new Output();
    writer.accept(output);
    return output.toByteArray();
  }

  @Test
  void littleEndianNumbersAgreeWithAByteBuffer() {
    byte[] expected =
        ByteBuffer.allocate(26)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(0x01020384)
            .putShort((short) -2)
            .putLong(0x8102030405060708L)
            .putFloat(1.5f)
            .putDouble(-0.1)
            .array();
    assertThat(
            written(
                output ->
                    output
                        .writeIntLE(0)
                        .writeShortLE(-2)
                        .writeLongLE(0x8102030405060708L)
                        .writeFloatLE(1.5f)
                        .writeDoubleLE(-0.1)
                        .setIntLE(0, 0x01020384)))
        .isEqualTo(expected);

    Input input = Input.of(expected);
    assertThat(List.of(input.peekIntLE(0), input.peekShortLE(4), input.peekLongLE(6)))
        .isEqualTo(List.of(input.readIntLE(), input.readShortLE(), input.readLongLE()))
        .isEqualTo(List.of(0x01020384, (short) -2, 0x8102030405060708L));
    assertThat(input.readFloatLE()).isEqualTo(1.5f);
    assertThat(input.readDoubleLE()).isEqualTo(-0.1);
  }

  @Test
  void varintsHaveTheirKnownBytesAndComeBack() throws Exception {
    assertThat(written(output -> output.writeVarint(150).writeVarint(-1).writeSignedVarint(-2)))
        .asHexString()
        .isEqualTo("9601" + "FF".repeat(9) + "01" + "03");
    Random random = new Random(1);
    for (int i = 0; i < 1000; i++) {
      long value = random.nextLong() >> random.nextInt(64);
      Input input = Input.of(written(output -> output.writeVarint(value).writeSignedVarint(value)));
      assertThat(List.of(input.readVarint(), input.readSignedVarint())).containsOnly(value);
      assertThat(input.available()).isZero();
    }
  }

  @Test
  void peekingAtAVarintLeavesItUnread() throws Exception {
    Input input = bytes("07" + "9601" + "ff");
    assertThat(input.peekVarint(1)).isEqualTo(150);
    assertThat(input.available()).isEqualTo(4);
  }

  @Test
  void aVarintThatIsUnfinishedOrTooLongIsToldApart() throws Exception {
    assertThat(bytes("0096").varintBytes(1)).isZero();
    assertThatThrownBy(bytes("96")::readVarint).hasMessageContaining("not all arrived");
    assertThatThrownBy(() -> bytes("ff".repeat(9) + "02").varintBytes(0))
        .isInstanceOf(ProtocolException.class);
  }
}

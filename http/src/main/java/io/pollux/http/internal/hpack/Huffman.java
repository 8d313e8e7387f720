package io.pollux.http.internal.hpack;

import io.pollux.core.Output;
import java.util.Arrays;

/** The Huffman code of RFC 7541, appendix B. It is canonical, so its lengths give its codes. */
final class Huffman {
  private static final int BITS_MIN = 5;
  private static final int BITS_MAX = 30;
  private static final int EOS = 256;
  private static final byte[] LENGTHS = {
    13, 23, 28, 28, 28, 28, 28, 28, 28, 24, 30, 28, 28, 30, 28, 28, 28, 28, 28, 28, 28, 28, 30, 28,
    28, 28, 28, 28, 28, 28, 28, 28, 6, 10, 10, 12, 13, 6, 8, 11, 10, 10, 8, 11, 8, 6, 6, 6, 5, 5, 5,
    6, 6, 6, 6, 6, 6, 6, 7, 8, 15, 6, 12, 10, 13, 6, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7,
    7, 7, 7, 7, 7, 7, 8, 7, 8, 13, 19, 13, 14, 6, 15, 5, 6, 5, 6, 5, 6, 6, 6, 5, 7, 7, 6, 6, 6, 5,
    6, 7, 6, 5, 5, 6, 7, 7, 7, 7, 7, 15, 11, 14, 13, 28, 20, 22, 20, 20, 22, 22, 22, 23, 22, 23, 23,
    23, 23, 23, 24, 23, 24, 24, 22, 23, 24, 23, 23, 23, 23, 21, 22, 23, 22, 23, 23, 24, 22, 21, 20,
    22, 22, 23, 23, 21, 23, 22, 22, 24, 21, 22, 23, 23, 21, 21, 22, 21, 23, 22, 23, 23, 20, 22, 22,
    22, 23, 22, 22, 23, 26, 26, 20, 19, 22, 23, 22, 25, 26, 26, 26, 27, 27, 26, 24, 25, 19, 21, 26,
    27, 27, 26, 27, 24, 21, 21, 26, 26, 28, 27, 27, 27, 20, 24, 20, 21, 22, 21, 21, 23, 22, 22, 25,
    25, 24, 24, 26, 23, 26, 27, 26, 26, 27, 27, 27, 27, 27, 28, 27, 27, 27, 27, 27, 26, 30
  };
  private static final int[] CODES = new int[LENGTHS.length];

  /** In the order of their codes. */
  private static final short[] SYMBOLS = new short[LENGTHS.length];

  /** For each length, the first code that is past those of that length. */
  private static final int[] ENDS = new int[BITS_MAX + 1];

  /** For each length, what turns a code into its place in {@link #SYMBOLS}. */
  private static final int[] OFFSETS = new int[BITS_MAX + 1];

  /** For each byte, the length of the code that it begins with, or 9 if that is longer. */
  private static final byte[] FIRST_LENGTHS = new byte[256];

  static {
    Arrays.fill(FIRST_LENGTHS, (byte) (Byte.SIZE + 1));
    int count = 0;
    for (int length = BITS_MIN, code = 0; length <= BITS_MAX; length++, code <<= 1) {
      OFFSETS[length] = count - code;
      for (short symbol = 0; symbol < LENGTHS.length; symbol++) {
        if (LENGTHS[symbol] == length) {
          if (length <= Byte.SIZE) {
            int spare = Byte.SIZE - length;
            Arrays.fill(FIRST_LENGTHS, code << spare, (code + 1) << spare, (byte) length);
          }
          SYMBOLS[count++] = symbol;
          CODES[symbol] = code++;
        }
      }
      ENDS[length] = code;
    }
  }

  private Huffman() {}

  static int decodedBytesMax(int encodedBytes) {
    return (int) ((long) encodedBytes * Byte.SIZE / BITS_MIN);
  }

  /** Returns where the text ends in {@code text}. */
  static int decode(byte[] coded, int start, int end, byte[] text, int textStart) throws BadBlock {
    int written = textStart;
    long bits = 0; // the next one is the highest
    int count = 0;
    for (int at = start; ; ) {
      for (; count <= Long.SIZE - Byte.SIZE && at < end; count += Byte.SIZE) {
        bits |= (coded[at++] & 0xffL) << (Long.SIZE - Byte.SIZE - count);
      }
      int length = FIRST_LENGTHS[(int) (bits >>> (Long.SIZE - Byte.SIZE))];
      while (bits >>> (Long.SIZE - length) >= ENDS[length]) {
        length++;
      }
      if (length > count) {
        break;
      }
      int symbol = SYMBOLS[(int) (bits >>> (Long.SIZE - length)) + OFFSETS[length]];
      if (symbol == EOS) {
        throw new BadBlock("a string holds the symbol EOS");
      }
      text[written++] = (byte) symbol;
      bits <<= length;
      count -= length;
    }
    if (count >= Byte.SIZE || Long.bitCount(bits) != count) {
      throw new BadBlock("a string is not padded with up to seven ones");
    }
    return written;
  }

  static long encodedBytes(byte[] text, int start, int end) {
    long bits = 0;
    for (int i = start; i < end; i++) {
      bits += LENGTHS[text[i] & 0xff];
    }
    return Math.ceilDiv(bits, Byte.SIZE);
  }

  static void encode(byte[] text, int start, int end, Output output) {
    long bits = 0;
    int count = 0;
    for (int i = start; i < end; i++) {
      int symbol = text[i] & 0xff;
      bits = bits << LENGTHS[symbol] | CODES[symbol];
      count += LENGTHS[symbol];
      if (count >= Integer.SIZE) {
        count -= Integer.SIZE;
        output.writeInt((int) (bits >>> count));
      }
    }
    for (bits = bits << Byte.SIZE | 0xff; count > 0; count -= Byte.SIZE) {
      output.writeByte((int) (bits >>> count));
    }
  }
}

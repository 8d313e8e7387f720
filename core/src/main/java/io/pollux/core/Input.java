package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.checkFromIndexSize;

import io.pollux.core.internal.buffer.Window;
import io.pollux.core.internal.control.Checks;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that have arrived and not been read yet. It is borrowed: outside the callback that was
 * given it, or on another thread, every method throws {@link IllegalStateException}. Reading always
 * copies, so what it returns is the caller's to keep.
 *
 * <p>{@code read} methods consume bytes and {@code peek} methods do not. An index counts from the
 * first unread byte. Numbers are big-endian, but for those of the {@code LE} methods. Asking for
 * more than is {@link #available} throws {@link IndexOutOfBoundsException}, and consumes nothing.
 *
 * <p>Text is UTF-8, and bytes that are not UTF-8 show as U+FFFD, as in the JDK's readers.
 */
public final class Input {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private final Window window;

  /** The thread that is inside the callback; no other can ever see itself here. */
  private @Nullable Thread borrower;

  /** How many unread bytes are known to hold no line feed, so that none is searched twice. */
  private int searchedBytes;

  /** Whether a last line needs no LF, as in a file. On a socket, such a line has been cut off. */
  private final boolean endEndsLine;

  /** Whether no byte will follow the unread ones. */
  private boolean ended;

  /** Whether the last callback left text that it can read once the input has ended. */
  private boolean awaitsEnd;

  Input(Window window) {
    this(window, false);
  }

  Input(Window window, boolean endEndsLine) {
    this.window = window;
    this.endEndsLine = endEndsLine;
  }

  /**
   * Returns an input with a copy of {@code bytes}, for the calling thread: to test a decoder with.
   */
  public static Input of(byte[] bytes) {
    Input input = new Input(new Window(bytes.clone()));
    input.lend(false);
    return input;
  }

  void lend(boolean hasEnded) {
    borrower = Thread.currentThread();
    ended = hasEnded;
    awaitsEnd = false;
  }

  boolean awaitsEnd() {
    return awaitsEnd;
  }

  void takeBack() {
    borrower = null;
  }

  boolean isLent() {
    return Thread.currentThread().equals(borrower);
  }

  /** Returns the number of unread bytes. */
  public int available() {
    return require(0).size();
  }

  /** Returns the byte at {@code index}. */
  public byte peekByte(int index) {
    checkFromIndexSize(index, Byte.BYTES, available());
    return window.bytes()[window.start + index];
  }

  /** Returns the two bytes at {@code index}. */
  public short peekShort(int index) {
    return (short) peekNumber(index, Short.BYTES);
  }

  /** Returns the four bytes at {@code index}. */
  public int peekInt(int index) {
    return (int) peekNumber(index, Integer.BYTES);
  }

  /** Returns the eight bytes at {@code index}. */
  public long peekLong(int index) {
    return peekNumber(index, Long.BYTES);
  }

  /** Returns the index of the first {@code value} at or after {@code fromIndex}, or -1. */
  public int indexOf(byte value, int fromIndex) {
    byte[] bytes = require(fromIndex).bytes();
    int i = window.start + fromIndex;
    // Eight at a time: a byte that matches becomes zero, and the first of those borrows.
    for (long pattern = (value & 0xff) * LOW_BITS; i <= window.end - Long.BYTES; i += Long.BYTES) {
      long word = (long) WORDS.get(bytes, i) ^ pattern;
      long zeros = (word - LOW_BITS) & ~word & HIGH_BITS;
      if (zeros != 0) {
        return i + Long.numberOfTrailingZeros(zeros) / Byte.SIZE - window.start;
      }
    }
    for (; i < window.end; i++) {
      if (bytes[i] == value) {
        return i - window.start;
      }
    }
    return -1;
  }

  /**
   * Returns the index at which the first {@code sequence} at or after {@code fromIndex} begins, or
   * -1.
   */
  public int indexOf(byte[] sequence, int fromIndex) {
    int last = Checks.positive(sequence.length, "the length of the sequence") - 1;
    byte[] bytes = require(fromIndex).bytes();
    long firsts = (sequence[0] & 0xff) * LOW_BITS;
    long lasts = (sequence[last] & 0xff) * LOW_BITS;
    int end = window.end - last;
    for (int i = window.start + fromIndex; i < end; i++) {
      // Eight places at a time are passed over unless one has both the first byte and the last.
      for (; i <= end - Long.BYTES; i += Long.BYTES) {
        long word =
            ((long) WORDS.get(bytes, i) ^ firsts) | ((long) WORDS.get(bytes, i + last) ^ lasts);
        long zeros = (word - LOW_BITS) & ~word & HIGH_BITS;
        if (zeros != 0) {
          i += Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
          break;
        }
      }
      int same = 0;
      while (i < end && same <= last && bytes[i + same] == sequence[same]) {
        same++;
      }
      if (same > last) {
        return i - window.start;
      }
    }
    return -1;
  }

  /** Reads one byte. */
  public byte readByte() {
    return (byte) readNumber(Byte.BYTES);
  }

  /** Reads two bytes. */
  public short readShort() {
    return (short) readNumber(Short.BYTES);
  }

  /** Reads four bytes. */
  public int readInt() {
    return (int) readNumber(Integer.BYTES);
  }

  /** Reads eight bytes. */
  public long readLong() {
    return readNumber(Long.BYTES);
  }

  /** Reads the four bytes of IEEE 754. */
  public float readFloat() {
    return Float.intBitsToFloat(readInt());
  }

  /** Reads the eight bytes of IEEE 754. */
  public double readDouble() {
    return Double.longBitsToDouble(readLong());
  }

  /** Returns the two bytes at {@code index}, little-endian. */
  public short peekShortLE(int index) {
    return Short.reverseBytes(peekShort(index));
  }

  /** Reads two bytes, little-endian. */
  public short readShortLE() {
    return Short.reverseBytes(readShort());
  }

  /** Returns the four bytes at {@code index}, little-endian. */
  public int peekIntLE(int index) {
    return Integer.reverseBytes(peekInt(index));
  }

  /** Reads four bytes, little-endian. */
  public int readIntLE() {
    return Integer.reverseBytes(readInt());
  }

  /** Returns the eight bytes at {@code index}, little-endian. */
  public long peekLongLE(int index) {
    return Long.reverseBytes(peekLong(index));
  }

  /** Reads eight bytes, little-endian. */
  public long readLongLE() {
    return Long.reverseBytes(readLong());
  }

  /** Reads the four bytes of IEEE 754, little-endian. */
  public float readFloatLE() {
    return Float.intBitsToFloat(readIntLE());
  }

  /** Reads the eight bytes of IEEE 754, little-endian. */
  public double readDoubleLE() {
    return Double.longBitsToDouble(readLongLE());
  }

  /**
   * Returns the length of the varint at {@code index}, or zero if it has not all arrived. A varint
   * has seven bits in each byte, the lowest first, as in protobuf and MQTT.
   *
   * @throws ProtocolException if it does not fit in 64 bits
   */
  public int varintBytes(int index) throws ProtocolException {
    require(index);
    for (int length = 0; index + length < available(); length++) {
      byte next = peekByte(index + length);
      if (length == Long.SIZE / 7 && (next & 0xff) > 1) {
        throw new ProtocolException("a varint does not fit in 64 bits");
      }
      if (next >= 0) {
        return length + 1;
      }
    }
    return 0;
  }

  /**
   * Returns the varint at {@code index}, which must all have arrived. One of 64 bits is negative.
   */
  public long peekVarint(int index) throws ProtocolException {
    int length = varintBytes(index);
    if (length == 0) {
      throw new IndexOutOfBoundsException("a varint has not all arrived: ask varintBytes first");
    }
    long value = 0;
    for (int i = 0; i < length; i++) {
      value |= (peekByte(index + i) & 0x7fL) << (7 * i);
    }
    return value;
  }

  /** Reads a varint, which must all have arrived. */
  public long readVarint() throws ProtocolException {
    long value = peekVarint(0);
    skip(varintBytes(0));
    return value;
  }

  /** Reads a varint in zigzag form, in which small negative numbers are short too. */
  public long readSignedVarint() throws ProtocolException {
    long value = readVarint();
    return (value >>> 1) ^ -(value & 1);
  }

  /**
   * Reads all the whole characters that are available, as UTF-8. A character whose rest is still to
   * come stays unread, so the result may be empty.
   */
  public String readString() {
    ByteBuffer bytes = ByteBuffer.wrap(require(0).bytes(), window.start, window.size());
    CharBuffer text = CharBuffer.allocate(bytes.remaining());
    UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).decode(bytes, text, ended);
    skip(bytes.position() - window.start);
    awaitsEnd = bytes.hasRemaining();
    return text.flip().toString();
  }

  /** Reads all the unread bytes. */
  public byte[] readBytes() {
    return readBytes(available());
  }

  /** Reads {@code length} bytes. */
  public byte[] readBytes(int length) {
    Window source = consume(length);
    byte[] bytes = new byte[length];
    source.read(bytes, 0, length);
    return bytes;
  }

  /** Reads exactly {@code length} bytes into {@code target}, starting at {@code offset}. */
  public void read(byte[] target, int offset, int length) {
    checkFromIndexSize(offset, length, target.length);
    consume(length).read(target, offset, length);
  }

  /** Reads as many bytes as there are and {@code target} has room for, and returns how many. */
  public int read(ByteBuffer target) {
    int length = Math.min(available(), target.remaining());
    target.put(window.bytes(), window.start, length);
    skip(length);
    return length;
  }

  /** Reads {@code length} bytes as UTF-8. */
  public String readString(int length) {
    String text = new String(require(length).bytes(), window.start, length, UTF_8);
    skip(length);
    return text;
  }

  /**
   * Reads a line of UTF-8 that ends in LF or CRLF, and returns it without that ending. Returns null
   * and reads nothing if no whole line has arrived.
   *
   * <p>The last line of a child's output, of standard input or of a named pipe needs no ending. On
   * a socket such a line may have been cut off, so it is left for {@link ConnectionHandler#onEnd}.
   */
  public @Nullable String readLine() {
    int lineFeed = indexOf((byte) '\n', Math.min(searchedBytes, available()));
    if (lineFeed < 0) {
      searchedBytes = available();
      awaitsEnd = endEndsLine && searchedBytes > 0;
      return awaitsEnd && ended ? readString(searchedBytes) : null;
    }
    int length = lineFeed > 0 && peekByte(lineFeed - 1) == '\r' ? lineFeed - 1 : lineFeed;
    String line = readString(length);
    skip(lineFeed + 1 - length);
    return line;
  }

  /** Drops {@code length} bytes. */
  public void skip(int length) {
    consume(length).start += length;
  }

  private long readNumber(int width) {
    long value = peekNumber(0, width);
    skip(width);
    return value;
  }

  private long peekNumber(int index, int width) {
    checkFromIndexSize(index, width, available());
    byte[] bytes = window.bytes();
    int at = window.start + index;
    return switch (width) {
      case Byte.BYTES -> bytes[at];
      case Short.BYTES -> (short) Output.SHORTS.get(bytes, at);
      case Integer.BYTES -> (int) Output.INTS.get(bytes, at);
      default -> (long) Output.LONGS.get(bytes, at);
    };
  }

  /** Returns the window, from which the caller may now take {@code length} bytes. */
  Window consume(int length) {
    require(length);
    searchedBytes = 0;
    return window;
  }

  private Window require(int length) {
    if (!isLent()) {
      throw new IllegalStateException(
          "an Input is valid only inside its callback: read the bytes out there, and keep those");
    }
    if (length < 0 || length > window.size()) {
      throw new IndexOutOfBoundsException(
          length + " bytes were asked for, and " + window.size() + " are available");
    }
    return window;
  }
}

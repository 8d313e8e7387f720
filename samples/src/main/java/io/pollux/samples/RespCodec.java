package io.pollux.samples;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.Protocol;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A protocol of one's own: this one codec makes both {@link Kv} and {@link KvClient}. It reads each
 * element as it arrives and keeps the unfinished arrays, so no byte is parsed twice.
 */
final class RespCodec implements Codec<Resp, Resp> {
  static final Protocol<Resp, Resp> PROTOCOL = Protocol.of(RespCodec::new).pipelined();

  private static final int MESSAGE_BYTES_MAX = 16 * 1024 * 1024 + 64 * 1024;
  private static final int LINE_BYTES_MAX = 64 * 1024;
  private static final int DEPTH_MAX = 32;

  /** About what an element costs in heap, so that many empty ones also reach the limit. */
  private static final int ELEMENT_BYTES = 48;

  private static final byte[] CRLF = {'\r', '\n'};

  private final ArrayDeque<OpenArray> open = new ArrayDeque<>(1);
  private long messageBytes;
  private long lastMessageBytes;
  private int searchedBytes;

  /** The length of the bulk string whose header has been read, or -1. */
  private int bulkBytes = -1;

  private record OpenArray(List<Resp> items, long size) {}

  @Override
  public @Nullable Resp decode(Input input) throws ProtocolException {
    lastMessageBytes = 0;
    while (bulkBytes < 0 ? findLine(input) : input.available() >= bulkBytes + CRLF.length) {
      Resp value = bulkBytes < 0 ? readLine(input) : readBulk(input);
      while (value != null && !open.isEmpty()) {
        OpenArray array = open.element();
        array.items.add(value);
        value = array.items.size() == array.size ? new Resp.Array(open.pop().items) : null;
      }
      if (value != null) {
        lastMessageBytes = messageBytes;
        messageBytes = 0;
        return value;
      }
    }
    return null;
  }

  /** A bulk string that is still arriving lies unread, where Pollux counts it. */
  @Override
  public long heapBytes(long wireBytes) {
    return lastMessageBytes + messageBytes - Math.max(0, bulkBytes);
  }

  private boolean findLine(Input input) throws ProtocolException {
    int lineFeed = input.indexOf((byte) '\n', searchedBytes);
    searchedBytes = lineFeed < 0 ? input.available() : lineFeed;
    require(searchedBytes <= LINE_BYTES_MAX, "a line is over 64 KiB");
    return lineFeed >= 0;
  }

  /** Returns null if the line only begins a value. */
  private @Nullable Resp readLine(Input input) throws ProtocolException {
    int length = searchedBytes + 1;
    searchedBytes = 0;
    count(length + ELEMENT_BYTES);
    return switch (input.peekByte(0)) {
      case '$' -> beginBulk(readNumber(input, length));
      case '*' -> beginArray(readNumber(input, length));
      case ':' -> new Resp.Count(readNumber(input, length));
      case '+' -> new Resp.Status(input.readString(length).substring(1).strip());
      case '-' -> new Resp.Failure(input.readString(length).substring(1).strip());
      default -> readInlineCommand(input.readString(length));
    };
  }

  private Resp readInlineCommand(String line) throws ProtocolException {
    require(open.isEmpty(), "an array has an element of no known type");
    return Resp.command(line.isBlank() ? List.of() : List.of(line.strip().split("\\s+")));
  }

  private @Nullable Resp beginBulk(long length) throws ProtocolException {
    if (length == -1) {
      return Resp.NIL;
    }
    count(length);
    bulkBytes = (int) length;
    return null;
  }

  private @Nullable Resp beginArray(long size) throws ProtocolException {
    if (size == 0 || size == -1) {
      return size == 0 ? new Resp.Array(List.of()) : Resp.NIL;
    }
    require(
        size > 0 && size <= MESSAGE_BYTES_MAX / ELEMENT_BYTES, "an array's size is out of range");
    require(open.size() < DEPTH_MAX, "arrays are nested too deep");
    open.push(new OpenArray(new ArrayList<>((int) Math.min(size, 8)), size));
    return null;
  }

  private Resp readBulk(Input input) throws ProtocolException {
    byte[] bytes = input.readBytes(bulkBytes);
    bulkBytes = -1;
    require(input.readShort() == ('\r' << 8 | '\n'), "a bulk string does not end in CRLF");
    return new Resp.Bulk(bytes);
  }

  private static long readNumber(Input input, int lineBytes) throws ProtocolException {
    int end = lineBytes - CRLF.length;
    int start = input.peekByte(1) == '-' ? 2 : 1;
    require(start < end && input.peekByte(end) == '\r', "a number is missing");
    long negated = 0; // the negative range is the larger
    for (int i = start; i < end; i++) {
      int digit = input.peekByte(i) - '0';
      require(
          digit >= 0 && digit <= 9 && negated >= (Long.MIN_VALUE + digit) / 10,
          "a number is not valid");
      negated = negated * 10 - digit;
    }
    input.skip(lineBytes);
    return start == 2 ? negated : -negated;
  }

  private void count(long bytes) throws ProtocolException {
    require(
        bytes >= 0 && bytes <= MESSAGE_BYTES_MAX - messageBytes,
        "a length is negative, or a message is over 16 MiB");
    messageBytes += bytes;
  }

  private static void require(boolean condition, String otherwise) throws ProtocolException {
    if (!condition) {
      throw new ProtocolException("Protocol error: " + otherwise);
    }
  }

  @Override
  public void encode(Resp message, Output output) {
    switch (message) {
      case Resp.Status(String text) -> output.writeByte('+').write(oneLine(text)).write(CRLF);
      case Resp.Failure(String text) -> output.writeByte('-').write(oneLine(text)).write(CRLF);
      case Resp.Count(long value) -> output.writeByte(':').writeDecimal(value).write(CRLF);
      case Resp.Bulk(byte[] bytes) ->
          output.writeByte('$').writeDecimal(bytes.length).write(CRLF).write(bytes).write(CRLF);
      case Resp.Nil() -> output.write("$-1\r\n");
      case Resp.Array(List<Resp> items) -> {
        output.writeByte('*').writeDecimal(items.size()).write(CRLF);
        items.forEach(item -> encode(item, output));
      }
    }
  }

  /** An error can quote a client's text, where a line break would forge a second reply. */
  private static String oneLine(String text) {
    return text.replace('\r', ' ').replace('\n', ' ');
  }
}

package io.pollux.http.http2;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http2.DefaultHttp2HeadersDecoder;
import io.netty.handler.codec.http2.Http2Exception;
import io.pollux.testing.Waits;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One of the JDK's blocking sockets, on which a test plays either end of HTTP/2. Netty decodes the
 * fields.
 */
final class FrameWire implements AutoCloseable {
  static final int DATA = 0;
  static final int HEADERS = 1;
  static final int PRIORITY = 2;
  static final int RST_STREAM = 3;
  static final int SETTINGS = 4;
  static final int PING = 6;
  static final int GOAWAY = 7;
  static final int WINDOW_UPDATE = 8;
  static final int CONTINUATION = 9;
  static final int END_STREAM = 1;
  static final int ACK = 1;
  static final int END_HEADERS = 4;
  static final int HEADER_TABLE_SIZE = 1;
  static final int MAX_CONCURRENT_STREAMS = 3;
  static final int INITIAL_WINDOW_SIZE = 4;
  static final int NO_ERROR = 0;
  static final int PROTOCOL_ERROR = 1;
  static final int INTERNAL_ERROR = 2;
  static final int FLOW_CONTROL_ERROR = 3;
  static final int REFUSED_STREAM = 7;
  static final int CANCEL = 8;
  static final int ENHANCE_YOUR_CALM = 11;
  static final int HTTP_1_1_REQUIRED = 13;
  static final int FRAME_BYTES = 16_384;
  static final String PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

  final Socket socket;
  final DefaultHttp2HeadersDecoder hpack = new DefaultHttp2HeadersDecoder(false, false, 1 << 20);

  /** What the peer's WINDOW_UPDATEs have added, by stream. */
  final Map<Integer, Integer> granted = new HashMap<>();

  private final DataInputStream in;

  /** Each character of the payload is a byte. That of HEADERS is a line for each field. */
  record Frame(int type, int flags, int id, String payload) {
    boolean isLast() {
      return (flags & END_STREAM) != 0;
    }

    int number(int index) {
      return ByteBuffer.wrap(payload.getBytes(ISO_8859_1)).getInt(4 * index);
    }
  }

  FrameWire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(Waits.PATIENCE_SECONDS * 1000);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  // Making frames

  static String numbers(int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * values.length);
    IntStream.of(values).forEach(bytes::putInt);
    return new String(bytes.array(), ISO_8859_1);
  }

  static String frame(int type, int flags, int id, String payload) {
    return numbers(payload.length() << 8 | type) + (char) flags + numbers(id) + payload;
  }

  static String settings(int... pairs) {
    StringBuilder payload = new StringBuilder();
    for (int i = 0; i < pairs.length; i += 2) {
      payload.append(numbers(pairs[i]).substring(2)).append(numbers(pairs[i + 1]));
    }
    return frame(SETTINGS, 0, 0, payload.toString());
  }

  /** Each field is a name, a colon, a space and a value. None is indexed. */
  static String block(String... fields) {
    return Stream.of(fields)
        .map(it -> it.split(": ", 2))
        .map(it -> "\0" + string(it[0]) + string(it[1]))
        .collect(Collectors.joining());
  }

  static String string(String text) {
    StringBuilder length = new StringBuilder().append((char) Math.min(127, text.length()));
    for (int rest = text.length() - 127; rest >= 0; rest = rest < 128 ? -1 : rest >> 7) {
      length.append((char) (rest < 128 ? rest : (rest & 127) | 128));
    }
    return length + text;
  }

  static String requestBlock(String methodAndTarget, String... fields) {
    String[] parts = methodAndTarget.split(" ", 2);
    return block(":method: " + parts[0], ":scheme: http", ":authority: test", ":path: " + parts[1])
        + block(fields);
  }

  static String headers(int id, boolean last, String block) {
    StringBuilder frames = new StringBuilder();
    for (int at = 0; at == 0 || at < block.length(); at += FRAME_BYTES) {
      int end = Math.min(block.length(), at + FRAME_BYTES);
      int flags = (at == 0 && last ? END_STREAM : 0) | (end == block.length() ? END_HEADERS : 0);
      frames.append(frame(at == 0 ? HEADERS : CONTINUATION, flags, id, block.substring(at, end)));
    }
    return frames.toString();
  }

  // Sending

  FrameWire send(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    return this;
  }

  FrameWire get(int id, String target, String... fields) throws IOException {
    return send(headers(id, true, requestBlock("GET " + target, fields)));
  }

  FrameWire post(int id, String target, String... fields) throws IOException {
    return send(headers(id, false, requestBlock("POST " + target, fields)));
  }

  FrameWire data(int id, String bytes, boolean last) throws IOException {
    return send(frame(DATA, last ? END_STREAM : 0, id, bytes));
  }

  FrameWire reset(int id, int code) throws IOException {
    return send(frame(RST_STREAM, 0, id, numbers(code)));
  }

  FrameWire widen(int id, int bytes) throws IOException {
    return send(frame(WINDOW_UPDATE, 0, id, numbers(bytes)));
  }

  FrameWire answer(int id, String body) throws IOException {
    return send(headers(id, false, block(":status: 200")) + frame(DATA, END_STREAM, id, body));
  }

  FrameWire goAway(int lastId, int code, String why) throws IOException {
    return send(frame(GOAWAY, 0, 0, numbers(lastId, code) + why));
  }

  // Receiving

  String read(int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return new String(bytes, ISO_8859_1);
  }

  Frame readAny() throws IOException {
    int start = in.readInt();
    Frame frame = new Frame(start & 0xff, in.read(), in.readInt(), read(start >>> 8));
    assertThat(frame.payload.length()).isLessThanOrEqualTo(FRAME_BYTES);
    if (frame.type == WINDOW_UPDATE) {
      granted.merge(frame.id, frame.number(0), Integer::sum);
    }
    return frame.type == HEADERS ? decode(frame) : frame;
  }

  private Frame decode(Frame first) throws IOException {
    StringBuilder block = new StringBuilder(first.payload);
    for (Frame part = first; (part.flags & END_HEADERS) == 0; block.append(part.payload)) {
      part = readAny();
      assertThat(part.type).isEqualTo(CONTINUATION);
    }
    StringBuilder lines = new StringBuilder();
    try {
      hpack
          .decodeHeaders(first.id, Unpooled.wrappedBuffer(block.toString().getBytes(ISO_8859_1)))
          .forEach(field -> lines.append(field.getKey() + ": " + field.getValue() + "\n"));
    } catch (Http2Exception undecodable) {
      throw new AssertionError(undecodable);
    }
    return new Frame(HEADERS, first.flags, first.id, lines.toString());
  }

  /** Passes over settings and credit. */
  Frame read() throws IOException {
    while (true) {
      Frame frame = readAny();
      if (frame.type != SETTINGS && frame.type != WINDOW_UPDATE) {
        return frame;
      }
    }
  }

  Frame expect(int type, int id) throws IOException {
    Frame frame = read();
    assertThat(List.of(frame.type, frame.id))
        .as("the type and the stream of %s", frame)
        .containsExactly(type, id);
    return frame;
  }

  String readBody(int id) throws IOException {
    StringBuilder body = new StringBuilder();
    for (boolean last = false; !last; ) {
      Frame frame = expect(DATA, id);
      body.append(frame.payload);
      last = frame.isLast();
    }
    return body.toString();
  }

  /** Returns the body. */
  String expectResponse(int id, int status) throws IOException {
    Frame head = expect(HEADERS, id);
    assertThat(head.payload).startsWith(":status: " + status + "\n");
    return head.isLast() ? "" : readBody(id);
  }

  FrameWire expectReset(int id, int code) throws IOException {
    assertThat(expect(RST_STREAM, id).number(0)).as("the code").isEqualTo(code);
    return this;
  }

  FrameWire expectGoAway(int lastId, int code) throws IOException {
    Frame frame = expect(GOAWAY, 0);
    assertThat(List.of(frame.number(0), frame.number(1)))
        .as("%s", frame)
        .containsExactly(lastId, code);
    return this;
  }

  Frame skipTo(int type) throws IOException {
    for (Frame frame = readAny(); ; frame = readAny()) {
      if (frame.type == type) {
        return frame;
      }
    }
  }

  /** The peer has read all that was sent, and has had nothing to say of it. */
  FrameWire expectQuiet() throws IOException {
    assertThat(send(frame(PING, 0, 0, "01234567")).expect(PING, 0))
        .isEqualTo(new Frame(PING, ACK, 0, "01234567"));
    return this;
  }

  void expectEnd() {
    assertThatThrownBy(() -> fail("there is still " + read())).isInstanceOf(EOFException.class);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

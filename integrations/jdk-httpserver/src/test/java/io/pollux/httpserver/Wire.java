package io.pollux.httpserver;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.testing.Waits;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A client that shows how a response is framed. */
final class Wire implements AutoCloseable {
  /** Its names are in lower case. */
  record Answer(int status, Map<String, String> headers, String body) {}

  private final Socket socket;
  private final InputStream in;

  Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(Waits.PATIENCE_SECONDS * 1000);
    in = new BufferedInputStream(socket.getInputStream());
  }

  int localPort() {
    return socket.getLocalPort();
  }

  Wire send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    return this;
  }

  Wire ask(String methodAndTarget, String... fields) throws IOException {
    return send(
        methodAndTarget
            + " HTTP/1.1\r\nHost: localhost\r\n"
            + Stream.of(fields).map(it -> it + "\r\n").collect(Collectors.joining())
            + "\r\n");
  }

  Answer get(String target, String... fields) throws IOException {
    return ask("GET " + target, fields).answer();
  }

  Answer head() throws IOException {
    int status = Integer.parseInt(line().substring(9, 12));
    Map<String, String> headers = new HashMap<>();
    for (String line = line(); !line.isEmpty(); line = line()) {
      String[] field = line.split(": ?", 2);
      headers.merge(field[0].toLowerCase(Locale.ROOT), field[1], (one, other) -> one + "|" + other);
    }
    return new Answer(status, headers, "");
  }

  Answer answer() throws IOException {
    Answer head = head();
    StringBuilder body = new StringBuilder();
    if (head.headers.containsKey("transfer-encoding")) {
      for (String chunk = chunk(); !chunk.isEmpty(); chunk = chunk()) {
        body.append(chunk);
      }
    } else {
      body.append(read(Integer.parseInt(head.headers.get("content-length"))));
    }
    return new Answer(head.status, head.headers, body.toString());
  }

  String chunk() throws IOException {
    String chunk = read(Integer.parseInt(line(), 16));
    assertThat(line()).isEmpty();
    return chunk;
  }

  String read(int length) throws IOException {
    byte[] bytes = in.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return new String(bytes, ISO_8859_1);
  }

  String rest() throws IOException {
    return new String(in.readAllBytes(), ISO_8859_1);
  }

  /** The connection ends or is reset before a whole response has come. */
  void expectNoAnswer() {
    assertThatThrownBy(this::answer).isInstanceOfAny(EOFException.class, SocketException.class);
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (String next = read(1); !next.equals("\n"); next = read(1)) {
      line.append(next);
    }
    return line.toString().strip();
  }

  void reset() throws IOException {
    socket.setSoLinger(true, 0);
    close();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

package io.pollux.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.testing.Waits;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.util.Map;
import java.util.TreeMap;

/** One of the JDK's blocking sockets, with just enough HTTP of its own to check Pollux's. */
final class Wire implements AutoCloseable {
  final Socket socket;
  final InputStream in;

  record Message(String firstLine, Map<String, String> fields, String body) {
    int status() {
      return Integer.parseInt(firstLine.substring(9, 12));
    }
  }

  Wire(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(Waits.PATIENCE_SECONDS * 1000);
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream());
  }

  Wire send(String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    return this;
  }

  String read(int length) throws IOException {
    return new String(in.readNBytes(length), ISO_8859_1);
  }

  String readLine() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("after: " + line);
      }
      line.append((char) next);
    }
    assertThat(line).endsWith("\r");
    return line.substring(0, line.length() - 1);
  }

  Message readHead() throws IOException {
    return new Message(readLine(), readFields(new TreeMap<>(String.CASE_INSENSITIVE_ORDER)), "");
  }

  private Map<String, String> readFields(Map<String, String> fields) throws IOException {
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      String[] parts = line.split(":", 2);
      fields.merge(parts[0], parts[1].trim(), (a, b) -> a + "|" + b);
    }
    return fields;
  }

  String readChunk() throws IOException {
    String chunk = read(Integer.parseInt(readLine(), 16));
    if (!chunk.isEmpty()) {
      assertThat(readLine()).isEmpty();
    }
    return chunk;
  }

  /** Trailers count among the fields. */
  Message readMessage() throws IOException {
    Message head = readHead();
    if (!"chunked".equals(head.fields.get("Transfer-Encoding"))) {
      return new Message(
          head.firstLine,
          head.fields,
          read(Integer.parseInt(head.fields.getOrDefault("Content-Length", "0"))));
    }
    StringBuilder body = new StringBuilder();
    for (String chunk = readChunk(); !chunk.isEmpty(); chunk = readChunk()) {
      body.append(chunk);
    }
    return new Message(head.firstLine, readFields(head.fields), body.toString());
  }

  Message ask(String request) throws IOException {
    return send(request).readMessage();
  }

  Wire expect(int status, String body) throws IOException {
    Message message = readMessage();
    assertThat(message.status()).as(message.toString()).isEqualTo(status);
    assertThat(message.body).isEqualTo(body);
    return this;
  }

  void expectLast(int status) throws IOException {
    Message message = readMessage();
    assertThat(message.status()).as(message.toString()).isEqualTo(status);
    assertThat(message.fields).containsEntry("Connection", "close");
    expectEnd();
  }

  void expectEnd() throws IOException {
    assertThat(in.read()).as("the end of the stream").isEqualTo(-1);
  }

  void expectReset() {
    assertThatThrownBy(() -> in.transferTo(OutputStream.nullOutputStream()))
        .isInstanceOf(SocketException.class)
        .hasMessageContaining("reset");
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

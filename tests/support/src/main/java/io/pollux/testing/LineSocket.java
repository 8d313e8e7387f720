package io.pollux.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** One of the JDK's blocking sockets, at the other end from Pollux, that talks in text. */
public final class LineSocket implements AutoCloseable {
  public final SocketChannel channel;
  private final BufferedReader reader;

  public LineSocket(SocketChannel channel) {
    this.channel = channel;
    reader = new BufferedReader(Channels.newReader(channel, UTF_8));
  }

  public static LineSocket connect(SocketAddress address) throws IOException {
    return new LineSocket(SocketChannel.open(address));
  }

  public LineSocket send(String text) throws IOException {
    channel.write(UTF_8.encode(text));
    return this;
  }

  public String read() throws IOException {
    return reader.readLine();
  }

  public LineSocket expect(String... lines) throws IOException {
    for (String line : lines) {
      assertThat(read()).isEqualTo(line);
    }
    return this;
  }

  public void expectEnd() throws IOException {
    assertThat(read()).as("the end of the stream").isNull();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}

package io.pollux.samples;

import static io.pollux.testing.Waits.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.Client;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Program;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GameTest {
  @RegisterExtension final LeakCheck leaks = new LeakCheck();

  private Program game;
  private int port;
  private DatagramSocket player;

  @BeforeEach
  void join() throws Exception {
    game = leaks.closeLater(Program.sample("game --port 0"));
    port = game.awaitPort();
    player = leaks.closeLater(new DatagramSocket(0, InetAddress.getLoopbackAddress()));
    player.setSoTimeout(20_000);
    move(new byte[] {3, -2});
  }

  /** A connected socket would hear of a closed port ahead of the goodbye that it has queued. */
  private void move(byte[] step) throws IOException {
    player.send(new DatagramPacket(step, step.length, InetAddress.getLoopbackAddress(), port));
  }

  private ByteBuffer receive() throws IOException {
    DatagramPacket packet = new DatagramPacket(new byte[1500], 1500);
    player.receive(packet);
    return ByteBuffer.wrap(packet.getData(), 0, packet.getLength());
  }

  private String health() throws IOException {
    try (Client client = Client.connect(port)) {
      client.send("GET /health HTTP/1.0\r\n\r\n");
      return new String(client.socket().getInputStream().readAllBytes(), UTF_8);
    }
  }

  @Test
  void aPlayerMovesEachTickAndIsForgottenWhenSilent() throws Exception {
    long joined = receive().getLong() - 1;
    for (int ticks = 2; ticks <= 60; ticks++) {
      ByteBuffer world = receive();
      assertThat(world.getLong()).isEqualTo(joined + ticks);
      assertThat(List.of(world.getInt(), world.getInt())).containsExactly(3 * ticks, -2 * ticks);
    }
    until("it is forgotten", () -> health().endsWith("\"players\":0}"));
    assertThat(health()).startsWith("HTTP/1.1 200");
  }

  @Test
  void sigtermSaysGoodbye() throws Exception {
    receive();
    game.terminate();
    while (receive().hasRemaining()) {
      move(new byte[2]);
    }
    assertThat(game.awaitExit()).isEqualTo(128 + 15);
    assertThat(game.errors).isEmpty();
  }
}

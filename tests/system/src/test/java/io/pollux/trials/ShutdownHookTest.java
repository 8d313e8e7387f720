package io.pollux.trials;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Embedding;
import io.pollux.core.EventLoop;
import io.pollux.core.Input;
import io.pollux.core.LoopOptions;
import io.pollux.testing.LeakCheck;
import io.pollux.testing.Program;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A hook that closes an {@link EventLoop}, whose own thread is not inside it just then. */
class ShutdownHookTest {
  @RegisterExtension final LeakCheck leaks = new LeakCheck();

  @ParameterizedTest
  @ValueSource(strings = {"frames", "host"})
  void waitsForTheDrainOfALoopThatIsRunOn(String mode) throws Exception {
    Program server = leaks.closeLater(new Program(Program.command(Server.class, mode)));
    Socket client = connect(server);
    server.terminate();
    assertThat(client.getInputStream().readAllBytes()).asString().isEqualTo("bye");
    client.close();
    assertThat(server.awaitExit()).isEqualTo(128 + 15);
  }

  @ParameterizedTest
  @ValueSource(strings = {"exits", "exits-in-callback", "returns", "leaves"})
  void doesNotWaitForALoopThatNobodyWillRun(String mode) throws Exception {
    Program server = leaks.closeLater(new Program(Program.command(Server.class, mode)));
    connect(server);
    if (mode.equals("leaves")) {
      server.terminate();
    }
    assertThat(server.awaitExit()).isEqualTo(mode.equals("leaves") ? 128 + 15 : 0);
  }

  private Socket connect(Program server) throws Exception {
    Socket client =
        leaks.closeLater(new Socket(InetAddress.getLoopbackAddress(), server.awaitPort()));
    assertThat(server.nextLine()).isEqualTo("between runs");
    return client;
  }

  static final class Server {
    public static void main(String[] args) throws Exception {
      EventLoop loop =
          EventLoop.create(LoopOptions.builder().shutdownTimeout(Duration.ofHours(1)).build());
      var listener =
          loop.listen(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), _ -> new Parting());
      Runtime.getRuntime().addShutdownHook(new Thread(loop::close));
      System.out.println("listening on 127.0.0.1:" + listener.port());
      while (listener.connectionCount() == 0) {
        loop.runFor(ofMillis(5));
      }
      if (args[0].equals("host")) {
        Embedding.attach(loop, Executors.newSingleThreadExecutor());
      }
      System.out.println("between runs");
      switch (args[0]) {
        case "frames" -> runFrames(loop);
        case "exits" -> System.exit(0);
        case "exits-in-callback" -> {
          loop.execute(() -> System.exit(0));
          loop.run();
        }
        case "returns" -> {}
        default -> new CountDownLatch(1).await();
      }
    }

    private static void runFrames(EventLoop loop) {
      do {
        LockSupport.parkNanos(200_000_000); // the frame's own work
      } while (loop.runFor(ofMillis(1)));
    }
  }

  /** Takes a while over its last words, as a request in flight does. */
  private static final class Parting implements ConnectionHandler {
    @Override
    public void onData(Input input) {}

    @Override
    public void onShutdown(Connection connection) {
      connection
          .loop()
          .schedule(
              ofMillis(1500),
              () -> {
                connection.write("bye");
                connection.close();
              });
    }
  }
}

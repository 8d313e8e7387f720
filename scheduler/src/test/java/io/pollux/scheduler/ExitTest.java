package io.pollux.scheduler;

import static io.pollux.testing.Waits.until;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.testing.LineSocket;
import io.pollux.testing.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A whole program on the global scheduler, with the default log and no hook of its own. */
class ExitTest extends Fixture {
  private Program program;
  private int port;

  private void start(String handlers) throws Exception {
    program = leaks.closeLater(new Program(Program.command(Server.class, handlers)));
    port = Integer.parseInt(program.nextLine());
  }

  private LineSocket connect() throws IOException {
    return leaks.closeLater(LineSocket.connect(new InetSocketAddress(ANY_PORT.getAddress(), port)));
  }

  /** Returns the client of a request that the drain finds in flight. */
  private LineSocket terminateDuring(String request) throws Exception {
    LineSocket idle = connect().send("echo\n").expect("echo");
    LineSocket client = connect().send(request + "\n");
    assertThat(program.nextLine()).isEqualTo("waiting");
    program.terminate();
    idle.expectEnd();
    program.type("go on");
    return client;
  }

  @Test
  void sigtermLetsARequestInFlightFinish() throws Exception {
    start("virtual");
    terminateDuring("wait").expect("wait").expectEnd();
    assertThat(program.awaitExit()).isEqualTo(143);
  }

  @Test
  void aFailureDuringTheDrainIsLogged() throws Exception {
    start("virtual");
    connect().send("users\n").expectEnd(); // the JDK's logging starts, and with it its hook
    terminateDuring("wait and fail").expectEnd();
    program.awaitExit();
    assertThat(program.errors).anyMatch(line -> line.contains("failed late"));
  }

  @Test
  void differentErrorsAreEachLoggedAndRepeatsAreCountedAtExit() throws Exception {
    start("virtual");
    for (String request : new String[] {"users", "orders", "users", "users"}) {
      connect().send(request + "\n").expectEnd();
    }
    until("the last is logged", () -> program.errors.toString().contains("no table orders"));
    program.terminate();
    program.awaitExit();
    assertThat(program.errors)
        .filteredOn(line -> line.contains("no table"))
        .satisfiesExactly(
            line -> assertThat(line).endsWith("no table users"),
            line -> assertThat(line).endsWith("no table orders"),
            line -> assertThat(line).contains("2 more").endsWith("no table users"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"virtual", "pool", "loop", "borrowed"})
  void aHandlerThatExitsIsNotWaitedFor(String handlers) throws Exception {
    start(handlers);
    connect().send("exit\n");
    assertThat(program.awaitExit()).isEqualTo(3);
  }

  static final class Server {
    public static void main(String[] args) throws IOException {
      Handlers handlers =
          switch (args[0]) {
            case "pool" -> Handlers.pool(2);
            case "loop" -> Handlers.onLoop();
            case "borrowed" -> Handlers.on(Executors.newCachedThreadPool());
            default -> Handlers.virtualThreads();
          };
      Pollux.configure(builder -> builder.handlers(handlers).shutdownTimeout(ofDays(1)));
      var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
      Service service = Pollux.scheduler().serve(address, Protocols.lines(), Server::answer);
      System.out.println(service.port());
    }

    private static String answer(String line, Session<String> session) throws Exception {
      if (line.startsWith("wait")) {
        System.out.println("waiting");
        var _ = System.in.read();
      }
      switch (line) {
        case "users" -> query("users");
        case "orders" -> query("orders");
        case "wait and fail" -> throw new IOException("failed late");
        case "exit" -> System.exit(3);
        default -> {}
      }
      return line;
    }

    private static void query(String table) throws IOException {
      execute(table);
    }

    private static void execute(String table) throws IOException {
      throw new IOException("no table " + table);
    }
  }
}

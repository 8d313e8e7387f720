package io.pollux.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.core.EventLoop;
import io.pollux.core.LoopGroup;
import io.pollux.http.HttpClient;
import io.pollux.http.HttpServer;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.scheduler.Pollux;
import io.pollux.testing.Program;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Pollux in a JVM with few modules or little memory. */
class SmallRuntimeTest {
  @Test
  void servesAndFetchesWithJavaBaseAlone() throws Exception {
    assertFinishes(Fetching.class, "--limit-modules=java.base");
  }

  @Test
  void threadsPostAndBindWithNoDirectMemoryLeft() throws Exception {
    assertFinishes(Posting.class, "-XX:MaxDirectMemorySize=1m -XX:+DisableExplicitGC");
  }

  private static void assertFinishes(Class<?> main, String flags) throws Exception {
    try (Program program = new Program(Program.command(main, flags))) {
      assertThat(program.awaitExit()).as("exit; errors: %s", program.errors).isZero();
      assertThat(program.errors).isEmpty();
    }
  }

  /** Meets each kind of Flight Recorder event: a turn, a wait for a connection, and a close. */
  static final class Fetching {
    public static void main(String[] args) throws Exception {
      var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
      try (HttpServer server = HttpServer.serve(address, _ -> Response.text("served"))) {
        HttpClient client = HttpClient.builder(Pollux.scheduler()).maxConnections(1).build();
        Request request = Request.get("http://127.0.0.1:" + server.port());
        for (var response : List.of(client.send(request), client.send(request))) {
          response.get(20, TimeUnit.SECONDS);
        }
      }
    }
  }

  static final class Posting {
    private static final List<ByteBuffer> BALLAST = new ArrayList<>();

    public static void main(String[] args) throws Exception {
      try (LoopGroup loops = LoopGroup.start(1)) {
        EventLoop loop = loops.next();
        fillDirectMemory();
        for (int i = 0; i < 4000; i++) {
          boolean binds = i % 100 == 99;
          FutureTask<Boolean> work = new FutureTask<>(() -> use(loop, binds));
          (i % 200 == 199 ? Thread.ofPlatform() : Thread.ofVirtual()).start(work);
          work.get(20, TimeUnit.SECONDS);
        }
      }
    }

    private static boolean use(EventLoop loop, boolean binds) throws Exception {
      if (binds) {
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        loop.listen(address, _ -> _ -> {}).close();
        loop.bindUdp(address, _ -> {}).close();
      }
      CompletableFuture<Boolean> ran = new CompletableFuture<>();
      loop.execute(() -> ran.complete(true));
      return ran.get(20, TimeUnit.SECONDS);
    }

    private static void fillDirectMemory() {
      try {
        while (true) {
          BALLAST.add(ByteBuffer.allocateDirect(128));
        }
      } catch (OutOfMemoryError _) {
        // Less than that is left.
      }
    }
  }
}

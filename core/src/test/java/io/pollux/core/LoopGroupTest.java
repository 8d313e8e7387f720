package io.pollux.core;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pollux.core.internal.io.IoPath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LoopGroupTest {
  @RegisterExtension final Loops loops = new Loops();

  @Test
  void connectionsAreSpreadEvenly() throws Exception {
    LoopGroup group = loops.group(3, options -> options);
    Map<EventLoop, Integer> counts = new ConcurrentHashMap<>();
    Listener listener =
        group.listen(
            SocketSuite.ANY_PORT,
            connection -> {
              assertThat(connection.loop().inLoop()).isTrue();
              counts.merge(connection.loop(), 1, Integer::sum);
              return SocketSuite.ECHO.open(connection);
            });
    for (int i = 0; i < 12; i++) {
      loops.closeLater(Peer.connect(listener.address())).assertEchoes("hello");
    }
    assertThat(counts.values()).containsExactly(4, 4, 4);
  }

  @Test
  void startThatFailsHalfwayLeavesNothing() {
    AtomicInteger opened = new AtomicInteger();
    loops.io =
        () -> {
          if (opened.incrementAndGet() == 3) {
            throw new IOException("no room");
          }
          return IoPath.AUTO.open();
        };
    assertThatThrownBy(() -> loops.group(4, options -> options))
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("no room");
  }

  @Test
  void virtualThreadsAreRefused() {
    assertThatThrownBy(
            () -> loops.group(1, options -> options.threadFactory(Thread.ofVirtual().factory())))
        .hasMessageContaining("platform thread");
  }

  @Test
  void memberCannotBeStoppedOrClosedAlone() {
    EventLoop member = loops.running();
    assertThatThrownBy(member::stop).hasMessageContaining("LoopGroup");
    assertThatThrownBy(member::close).hasMessageContaining("LoopGroup");
  }

  @Test
  void closeFromItsOwnLoopDoesNotWait() throws Exception {
    LoopGroup group = loops.group(2, options -> options.shutdownTimeout(ofDays(1)));
    group.next().execute(group::close);
    group.awaitTermination();
  }

  @Test
  void callbackThatIgnoresItsInterruptIsReported() throws Exception {
    LoopGroup group = loops.group(1, options -> options);
    Semaphore release = new Semaphore(0);
    group.next().execute(release::acquireUninterruptibly);
    group.close();
    assertThat(loops.nextError()).hasStackTraceContaining("acquireUninterruptibly");
    release.release();
    group.awaitTermination();
  }
}

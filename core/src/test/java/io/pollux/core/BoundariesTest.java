package io.pollux.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Limits of a connection and a loop, each just under and just over. */
class BoundariesTest {
  @RegisterExtension final Loops loops = new Loops();

  private static Connection pair(EventLoop loop, ConnectionOptions.Builder options) {
    var near =
        loop.pair(_ -> _ -> {}, loop, _ -> input -> input.skip(input.available()), options.build());
    while (!near.isDone()) {
      loop.runOnce();
    }
    return near.join();
  }

  @Test
  void highWaterMark() {
    Connection connection = pair(loops.manual(), ConnectionOptions.builder());
    connection.write(new byte[256 * 1024]);
    assertThat(connection.isWritable()).isTrue();
    connection.write("x");
    assertThat(connection.isWritable()).isFalse();
  }

  @Test
  void maxOutputBytes() {
    Connection connection = pair(loops.manual(), ConnectionOptions.builder());
    connection.write(new byte[64 << 20]);
    assertThat(connection.write("x")).isTrue();
    assertThat(connection.write("x")).isFalse();
    assertThat(connection.isOpen()).isFalse();
  }

  @Test
  void bufferBudgetBytesRefusesOutputPastOneAndAHalfTimesItself() throws Exception {
    EventLoop loop =
        loops.closeLater(EventLoop.create(loops.options().bufferBudgetBytes(1 << 20).build()));
    Connection hoarder = pair(loop, ConnectionOptions.builder());
    Connection writer = pair(loop, ConnectionOptions.builder());
    hoarder.setKeptBytes((3 << 19) - (128 << 10));
    writer.write(new byte[64 << 10]);
    assertThat(writer.isOpen()).isTrue();
    writer.write(new byte[128 << 10]);
    assertThat(writer.isOpen()).isFalse();
    assertThat(hoarder.isOpen()).isTrue();
    loop.runNoWait();
    assertThat(loops.nextError()).hasMessageContaining("bufferBudgetBytes (1048576)");
  }

  @Test
  void workPerPhase() {
    EventLoop loop = loops.manual();
    AtomicInteger runs = new AtomicInteger();
    for (int i = 0; i < 1025; i++) {
      loop.execute(runs::incrementAndGet);
    }
    loop.runNoWait();
    assertThat(runs).hasValue(1024);
    loop.runNoWait();
    assertThat(runs).hasValue(1025);
  }
}

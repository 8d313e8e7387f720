package io.pollux.scheduler;

import static io.pollux.testing.Waits.get;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.pollux.testing.LeakCheck;
import io.pollux.testing.LineSocket;
import io.pollux.testing.TimerHold;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The base of the scheduler's tests, on real loopback sockets. */
abstract class Fixture {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  static final Protocol<String, String> LINES = Protocols.lines();
  static final Protocol<String, String> PIPELINED = LINES.pipelined();
  static final Protocol<String, String> MULTIPLEXED = Protocols.withIds(LINES);

  @RegisterExtension final LeakCheck leaks = new LeakCheck();
  @TempDir Path directory;

  /** The requests that {@link #hold} has been given, for the test to answer. */
  final BlockingQueue<Held> held = new LinkedBlockingQueue<>();

  private Scheduler scheduler;
  private Scheduler holdable;

  record Held(String line, Session<String> session) {
    void echo() {
      assertThat(session.reply(line)).isTrue();
    }
  }

  Handlers handlers() {
    return Handlers.virtualThreads();
  }

  Scheduler.Builder builder() {
    return Scheduler.builder()
        .loops(2)
        .handlers(handlers())
        .shutdownTimeout(Duration.ZERO)
        .loopOptions(options -> options.onError((_, cause) -> leaks.errors.add(cause)));
  }

  Scheduler use(Scheduler.Builder builder) {
    scheduler = leaks.closeLater(builder.start());
    return scheduler;
  }

  Scheduler scheduler() {
    return scheduler == null ? use(builder()) : scheduler;
  }

  /** Like {@link #use}, with one loop whose timers {@link #holdTimers} can hold. */
  Scheduler useHoldable(Scheduler.Builder builder) {
    holdable = use(builder.loops(1).loopOptions(options -> options.workPerPhase(1)));
    return holdable;
  }

  /** Begins a hold, on a scheduler that it starts if the test has none yet. */
  TimerHold holdTimers() throws Exception {
    if (scheduler == null) {
      useHoldable(builder());
    }
    assertThat(scheduler).as("a scheduler from useHoldable").isSameAs(holdable);
    return TimerHold.begin(
        leaks, scheduler.loops(), (loop, task) -> loop.schedule(Duration.ZERO, task));
  }

  void hold(String line, Session<String> session) {
    held.add(new Held(line, session));
  }

  Service holding(Protocol<String, String> protocol) throws IOException {
    return scheduler().serveAsync(ANY_PORT, protocol, this::hold);
  }

  Service echoing(Protocol<String, String> protocol) throws IOException {
    return scheduler().serve(ANY_PORT, protocol, (line, _) -> line);
  }

  LineSocket connect(Service service) throws IOException {
    return leaks.closeLater(LineSocket.connect(service.address()));
  }

  Mock mock() throws IOException {
    return new Mock(leaks.closeLater(ServerSocketChannel.open().bind(ANY_PORT)), leaks);
  }

  /** A server that the test plays by hand. */
  record Mock(ServerSocketChannel channel, LeakCheck leaks) {
    InetSocketAddress address() throws IOException {
      return (InetSocketAddress) channel.getLocalAddress();
    }

    LineSocket accept() throws IOException {
      return leaks.closeLater(new LineSocket(channel.accept()));
    }
  }

  /** It stays bound, so that the kernel gives it to nobody else. The test may listen on it. */
  InetSocketAddress closedPort() throws IOException {
    SocketChannel keeper = leaks.closeLater(SocketChannel.open());
    keeper.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(ANY_PORT);
    return (InetSocketAddress) keeper.getLocalAddress();
  }

  /** For tests in which the passing of time is itself the input. */
  void letPass(int millis) throws Exception {
    get(scheduler().sleep(ofMillis(millis)));
  }

  static RequestException failureOf(Future<?> future) {
    Throwable thrown = catchThrowable(() -> get(future));
    assertThat(thrown).as("it fails").hasCauseInstanceOf(RequestException.class);
    return (RequestException) thrown.getCause();
  }
}

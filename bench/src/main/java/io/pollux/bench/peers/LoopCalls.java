package io.pollux.bench.peers;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.pollux.core.EventLoop;
import io.pollux.core.LoopGroup;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** JMH: what it costs to post a task from another thread, and to set and cancel a timer. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(LoopCalls.BATCH)
public class LoopCalls {
  static final int BATCH = 10_000;

  @SuppressWarnings("UnnecessaryLambda") // one object for both libraries
  private static final Runnable NOTHING = () -> {};

  @Param({"Pollux", "Netty"})
  public String library = "";

  private Executor loop = Runnable::run;
  private Runnable stop = NOTHING;

  /** Sets a timer for so many milliseconds, and cancels it. */
  private IntConsumer setAndCancel = _ -> {};

  /** Both loops have 10,000 timers set already, for the minutes to come. */
  @Setup
  public void start() {
    IntConsumer set;
    if (library.equals("Pollux")) {
      LoopGroup group = LoopGroup.start(1);
      EventLoop ours = group.next();
      loop = ours;
      stop = group::close;
      set = millis -> ours.schedule(Duration.ofMillis(millis), NOTHING);
      setAndCancel = millis -> ours.schedule(Duration.ofMillis(millis), NOTHING).cancel();
    } else {
      EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, EpollIoHandler.newFactory());
      var theirs = group.next();
      loop = theirs;
      stop = () -> group.shutdownGracefully(0, 0, SECONDS).syncUninterruptibly();
      set =
          millis -> {
            var _ = theirs.schedule(NOTHING, millis, MILLISECONDS);
          };
      setAndCancel = millis -> theirs.schedule(NOTHING, millis, MILLISECONDS).cancel(false);
    }
    onLoop(() -> eachDelay(set));
  }

  @TearDown
  public void end() {
    stop.run();
  }

  @Benchmark
  public void post() {
    for (int i = 1; i < BATCH; i++) {
      loop.execute(NOTHING);
    }
    onLoop(NOTHING);
  }

  @Benchmark
  public void timer() {
    onLoop(() -> eachDelay(setAndCancel));
  }

  private static void eachDelay(IntConsumer action) {
    for (int i = 0; i < BATCH; i++) {
      action.accept(300_000 + i * 7919 % 300_000);
    }
  }

  private void onLoop(Runnable task) {
    CompletableFuture.runAsync(task, loop).join();
  }
}

package io.pollux.bench;

import static io.pollux.bench.Comparison.median;

import io.pollux.core.ChildProcess;
import io.pollux.core.EventLoop;
import io.pollux.core.Stdio;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Starts programs and reads their output. All of it shares one core, so the time is the whole cost.
 */
record Spawning() implements Scenario.Measurement {
  private record Job(String name, int times, long bytesEach, List<String> command) {}

  private interface Runner {
    long bytesFrom(List<String> command) throws Exception;
  }

  @Override
  public void print(int rounds, Duration turn) throws Exception {
    System.out.println(
        "| Job | Pollux ms | ProcessBuilder ms | Pollux's lead |\n|---|--:|--:|--:|");
    try (EventLoop loop = EventLoop.create()) {
      for (Job job :
          List.of(
              new Job("Run `echo`, and read its line", 300, 1, List.of("echo")),
              new Job(
                  "Read 1 GiB from a child",
                  1,
                  1 << 30,
                  List.of("dd", "if=/dev/zero", "bs=64K", "count=16K", "status=none")))) {
        double[] ours = new double[rounds];
        double[] theirs = new double[rounds];
        for (int round = -3; round < rounds; round++) { // three for the compiler
          ours[Math.max(0, round)] = millisEach(job, command -> byPollux(loop, command));
          theirs[Math.max(0, round)] = millisEach(job, Spawning::byJdk);
        }
        System.out.printf(
            Locale.ROOT,
            "| %s | %.2f | %.2f | %.2f |%n",
            job.name,
            median(rounds, i -> ours[i]),
            median(rounds, i -> theirs[i]),
            median(rounds, i -> theirs[i] / ours[i]));
      }
    }
  }

  private static double millisEach(Job job, Runner runner) throws Exception {
    long start = System.nanoTime();
    for (int i = 0; i < job.times; i++) {
      if (runner.bytesFrom(job.command) != job.bytesEach) {
        throw new IOException(job.command + " gave the wrong output");
      }
    }
    return (System.nanoTime() - start) / 1e6 / job.times;
  }

  /** Both sides bring the bytes into an array. */
  private static long byPollux(EventLoop loop, List<String> command) throws IOException {
    byte[] buffer = new byte[1 << 16];
    AtomicLong total = new AtomicLong();
    ChildProcess.builder(command)
        .stdout(
            Stdio.pipe(
                _ ->
                    input -> {
                      int length = Math.min(input.available(), buffer.length);
                      input.read(buffer, 0, length);
                      total.addAndGet(length);
                    }))
        .start(loop);
    loop.run();
    return total.get();
  }

  private static long byJdk(List<String> command) throws Exception {
    byte[] buffer = new byte[1 << 16];
    long total = 0;
    Process process =
        new ProcessBuilder(command)
            .redirectInput(new File("/dev/null"))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (InputStream output = process.getInputStream()) {
      for (int length; (length = output.read(buffer)) > 0; ) {
        total += length;
      }
    }
    process.waitFor();
    return total;
  }
}

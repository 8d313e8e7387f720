package io.pollux.bench;

import static io.pollux.bench.Comparison.median;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Runs JMH on both cores. As in a {@link Comparison}, the two libraries take turns. */
record Micro() implements Scenario.Measurement {
  private static final Path RESULTS = Path.of("bench/target/jmh.csv");
  private static final Path LOG = Path.of("bench/target/jmh.log");
  private static final int SCORE_COLUMN = 4;

  @Override
  public void print(int rounds, Duration turn) throws Exception {
    System.out.println("| Call | Pollux ns | Netty ns | Pollux's lead |\n|---|--:|--:|--:|");
    for (String call : List.of("post", "timer")) {
      double[] ours = new double[rounds];
      double[] theirs = new double[rounds];
      for (int round = 0; round < rounds; round++) {
        ours[round] = nanosOf(call, "Pollux", turn);
        theirs[round] = nanosOf(call, "Netty", turn);
      }
      System.out.printf(
          Locale.ROOT,
          "| %s | %.1f | %.1f | %.2f |%n",
          call,
          median(rounds, i -> ours[i]),
          median(rounds, i -> theirs[i]),
          median(rounds, i -> theirs[i] / ours[i]));
    }
  }

  private static double nanosOf(String call, String library, Duration turn) throws Exception {
    List<String> command = new ArrayList<>(List.of("taskset", "-c", "0,1"));
    command.addAll(Contender.peer("JMH", org.openjdk.jmh.Main.class).command());
    command.addAll(
        List.of(
            "%s -p library=%s -foe true -f 1 -wi 2 -w 1 -i 1 -r %dms -rf csv -rff %s"
                .formatted(call, library, turn.toMillis(), RESULTS)
                .split(" ")));
    Process jmh =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(LOG.toFile()).start();
    if (jmh.waitFor() != 0) {
      throw new IOException("JMH failed: see " + LOG);
    }
    return Double.parseDouble(Files.readAllLines(RESULTS).getLast().split(",", -1)[SCORE_COLUMN]);
  }
}

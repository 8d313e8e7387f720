package io.pollux.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Runs JMH on both cores, and prints its results. */
record Micro() implements Scenario.Measurement {
  @Override
  public void print(int rounds, Duration turn) throws Exception {
    Path results = Path.of("bench/target/jmh.csv");
    List<String> command = new ArrayList<>(List.of("taskset", "-c", "0,1"));
    command.addAll(Contender.peer("JMH", org.openjdk.jmh.Main.class).command());
    command.addAll(
        List.of(
            "-foe true -f 2 -wi 3 -w 1 -r 1 -i %d -rf csv -rff %s"
                .formatted(rounds, results)
                .split(" ")));
    Process jmh =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Path.of("bench/target/jmh.log").toFile())
            .start();
    if (jmh.waitFor() != 0) {
      throw new IOException("JMH failed: see bench/target/jmh.log");
    }
    System.out.println("| Call | Loop | ns each | ± (99.9%) |\n|---|---|--:|--:|");
    Pattern.compile("(?m)\\.(\\w+)\",\"avgt\",\\d+,\\d+,([\\d.]+),(\\S+),\"ns/op\",(\\w+)")
        .matcher(Files.readString(results))
        .results()
        .forEach(
            row ->
                System.out.printf(
                    Locale.ROOT,
                    "| %s | %s | %.1f | %.1f |%n",
                    row.group(1),
                    row.group(4),
                    Double.valueOf(row.group(2)),
                    Double.valueOf(row.group(3))));
  }
}

package io.pollux.bench;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The time from starting a JVM to its first echo. */
record StartUp(List<Contender> contenders) implements Scenario.Measurement {
  @Override
  public void print(int rounds, Duration turn) throws Exception {
    List<Contender> all = new ArrayList<>(contenders);
    for (Contender contender :
        Runtime.version().feature() < 25 ? List.<Contender>of() : contenders.subList(0, 2)) {
      all.add(withCache(contender));
    }
    print(all, rounds);
  }

  /** Trains the JDK's ahead-of-time cache with one echo. */
  private static Contender withCache(Contender contender) throws IOException {
    Path cache = Files.createTempFile(Path.of("bench/target"), "start", ".aot");
    Path training = Path.of(cache + "conf");
    Contender quiet = contender.withJvmFlag("-Xlog:disable");
    try (Child trained =
        new Child(
            quiet
                .withJvmFlag("-XX:AOTMode=record")
                .withJvmFlag("-XX:AOTConfiguration=" + training))) {
      echo(trained);
      trained.stop();
    }
    List<String> create =
        quiet
            .withJvmFlag("-XX:AOTMode=create")
            .withJvmFlag("-XX:AOTConfiguration=" + training)
            .withJvmFlag("-XX:AOTCache=" + cache)
            .command();
    new ProcessBuilder(Stream.concat(Stream.of("taskset", "-c", "0"), create.stream()).toList())
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit()
        .join();
    return new Contender(
        contender.name() + ", AOT cache",
        quiet.withJvmFlag("-XX:AOTMode=on").withJvmFlag("-XX:AOTCache=" + cache).command());
  }

  private static void print(List<Contender> contenders, int rounds) throws IOException {
    long[][] nanos = new long[contenders.size()][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < contenders.size(); i++) {
        nanos[i][round] = timeOf(contenders.get(i));
      }
    }
    System.out.println("| Program | Median ms |\n|---|--:|");
    for (int i = 0; i < contenders.size(); i++) {
      Arrays.sort(nanos[i]);
      System.out.printf(
          "| %s | %d |%n", contenders.get(i).name(), nanos[i][rounds / 2] / 1_000_000);
    }
  }

  private static long timeOf(Contender contender) throws IOException {
    long start = System.nanoTime();
    try (Child server = new Child(contender)) {
      echo(server);
      return System.nanoTime() - start;
    }
  }

  private static void echo(Child server) throws IOException {
    try (Socket client = new Socket(server.address().getAddress(), server.address().getPort())) {
      client.getOutputStream().write('x');
      if (client.getInputStream().read() != 'x') {
        throw new IOException("the server at " + server.address() + " did not echo");
      }
    }
  }
}

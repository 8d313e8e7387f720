package io.pollux.bench;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** The time from starting a JVM to its first echo. */
record StartUp(List<Contender> contenders) implements Scenario.Measurement {
  @Override
  public void print(int rounds, Duration turn) throws Exception {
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
    try (Child server = new Child(contender);
        Socket client = new Socket(server.address().getAddress(), server.address().getPort())) {
      client.getOutputStream().write('x');
      if (client.getInputStream().read() != 'x') {
        throw new IOException(contender.name() + " did not echo");
      }
      return System.nanoTime() - start;
    }
  }
}

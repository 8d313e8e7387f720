package io.pollux.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pollux.bench.loads.EchoLoad;
import io.pollux.bench.loads.HttpLoad;
import io.pollux.bench.loads.Load;
import io.pollux.bench.loads.Tally;
import io.pollux.core.ConnectionOptions;
import io.pollux.core.EventLoop;
import io.pollux.core.ListenerOptions;
import io.pollux.http.HttpServer;
import io.pollux.http.Response;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Service;
import io.pollux.scheduler.Target;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;

/** What one item costs among some, and among ten times as many. */
record Growth() implements Scenario.Measurement {
  private static final int MIB = 1 << 20;

  private record Cost(long nanos, long heapBytes) {}

  private interface Job {
    Cost run(int items) throws Exception;
  }

  @Override
  public void print(int rounds, Duration turn) throws Exception {
    System.out.println("| Item | Count | CPU µs each | Heap B each |\n|---|--:|--:|--:|");
    compare("A timer that is set and fires", 100_000, rounds, Growth::timers);
    compare("A MiB of one message, there and back", 16, rounds, Growth::message);
    compare("A small HTTP request, pipelined", 160_000, rounds, Growth::requests);
    try (Child server = new Child(Contender.sample("Pollux", "echo"))) {
      compare("A connection with one echo", 1500, rounds, count -> connections(server, count));
    }
  }

  private static void compare(String item, int few, int rounds, Job job) throws Exception {
    job.run(10 * few); // for the compiler
    for (int count : new int[] {few, 10 * few}) {
      List<Cost> costs = new ArrayList<>();
      for (int i = 0; i < rounds; i++) {
        costs.add(job.run(count));
      }
      costs.sort(Comparator.comparingLong(Cost::nanos));
      Cost median = costs.get(rounds / 2);
      System.out.printf(
          Locale.ROOT,
          "| %s | %,d | %,.2f | %,d |%n",
          item,
          count,
          median.nanos / 1e3 / count,
          median.heapBytes / count);
    }
  }

  /** The heap is what is allocated, all of it on this thread. */
  private static Cost measure(Runnable work) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long nanos = threads.getCurrentThreadCpuTime();
    long bytes = threads.getCurrentThreadAllocatedBytes();
    work.run();
    return new Cost(
        threads.getCurrentThreadCpuTime() - nanos,
        threads.getCurrentThreadAllocatedBytes() - bytes);
  }

  private static Cost timers(int count) {
    Random random = new Random(1);
    try (EventLoop loop = EventLoop.create()) {
      return measure(
          () -> {
            for (int i = 0; i < count; i++) {
              loop.schedule(Duration.ofNanos(random.nextInt(count * 100)), () -> {});
            }
            loop.run();
          });
    }
  }

  private static Cost message(int mebibytes) throws IOException {
    byte[] message = new byte[mebibytes * MIB];
    Protocol<byte[], byte[]> protocol = Protocols.lengthPrefixed(message.length);
    ConnectionOptions roomy =
        ConnectionOptions.builder().maxInputBytes(message.length + MIB).build();
    try (EventLoop loop = EventLoop.create()) {
      Scheduler scheduler = Scheduler.builder().loop(loop).handlers(Handlers.onLoop()).start();
      Service service =
          scheduler
              .service(protocol)
              .listener(ListenerOptions.builder().connections(roomy).build())
              .serve(Load.freeAddress(), (frame, _) -> frame);
      Target<byte[], byte[]> target =
          scheduler.client(protocol).connections(roomy).target(service.address());
      return measure(
          () -> {
            CompletableFuture<byte[]> reply = target.request(message);
            while (!reply.isDone()) {
              loop.runOnce();
            }
            reply.resultNow(); // which throws if it failed
          });
    }
  }

  /** The client has a thread of its own, and is not counted. */
  private static Cost requests(int count) throws IOException {
    try (EventLoop loop = EventLoop.create()) {
      Scheduler scheduler = Scheduler.builder().loop(loop).handlers(Handlers.onLoop()).start();
      HttpServer server =
          HttpServer.builder(scheduler)
              .serve(Load.freeAddress(), _ -> Response.text(HttpLoad.GREETING));
      try (Socket client = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
        byte[] requests = HttpLoad.REQUEST.repeat(count).getBytes(US_ASCII);
        Thread.ofPlatform()
            .start(
                new FutureTask<>(
                    () -> new ByteArrayInputStream(requests).transferTo(client.getOutputStream())));
        Thread.ofPlatform()
            .start(
                new FutureTask<>(
                    () -> client.getInputStream().transferTo(OutputStream.nullOutputStream())));
        return measure(
            () -> {
              for (int turn = 0; turn % 64 != 0 || server.stats().replies() < count; turn++) {
                loop.runFor(Duration.ofNanos(100_000));
              }
            });
      }
    }
  }

  /** The heap is what the server keeps. */
  private static Cost connections(Child server, int count) throws IOException {
    Tally tally = new Tally();
    try (EventLoop loop = Load.newLoop(tally)) {
      long bytes = server.liveHeapBytes();
      long before = server.cpuNanos();
      new EchoLoad(ConnectionOptions.defaults(), count, 64)
          .startOnce(loop, server.address(), tally);
      return new Cost(server.cpuNanos() - before, server.liveHeapBytes() - bytes);
    }
  }
}

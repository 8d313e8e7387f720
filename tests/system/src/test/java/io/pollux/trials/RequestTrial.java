package io.pollux.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.Service;
import io.pollux.scheduler.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** Requests through a pool to a service, in a protocol of frames. */
final class RequestTrial {
  private RequestTrial() {}

  static void frames(Trial trial) throws IOException {
    Protocol<byte[], byte[]> one = Protocols.lengthPrefixed();
    Protocol<byte[], byte[]> protocol =
        List.of(one, one.pipelined(), Protocols.withIds(one))
            .get(trial.random.nextInt(3))
            .idempotentIf(frame -> frame[0] % 2 == 0);
    AtomicIntegerArray handled = new AtomicIntegerArray(12);
    Service service =
        trial
            .scheduler()
            .service(protocol)
            .maxUnfinished(1 + trial.random.nextInt(8))
            .serve(
                Trial.ANY_PORT,
                (frame, _) -> {
                  handled.incrementAndGet(frame[0]);
                  return frame;
                });
    Target<byte[], byte[]> target =
        trial
            .scheduler()
            .client(protocol)
            .connections(trial.options().build())
            .maxConnections(4)
            .maxPerConnection(3)
            .target(service.address());
    trial.beginFaults();
    List<byte[]> frames = new ArrayList<>();
    for (int i = 0; i < handled.length(); i++) {
      frames.add(trial.bytes(1));
      frames.getLast()[0] = (byte) i;
    }
    List<CompletableFuture<byte[]>> replies = frames.stream().map(target::request).toList();
    trial.runUntil(
        "every request ends", () -> replies.stream().allMatch(CompletableFuture::isDone));
    trial.finish();
    for (int i = 0; i < handled.length(); i++) {
      assertThat(handled.get(i))
          .as("times that request %d was handled", i)
          .isLessThanOrEqualTo(i % 2 == 0 ? 2 : 1);
      if (succeeded(trial, replies.get(i))) {
        assertThat(replies.get(i).join()).isEqualTo(frames.get(i));
      }
    }
    assertThat(List.of(service.stats(), target.stats()))
        .allMatch(it -> it.inFlight() + it.waiting() + it.connections() == 0);
  }

  static boolean succeeded(Trial trial, CompletableFuture<?> future) {
    if (future.isCompletedExceptionally()
        && !(trial.mayFail() && future.exceptionNow() instanceof IOException)) {
      throw new AssertionError("it failed without good reason", future.exceptionNow());
    }
    return !future.isCompletedExceptionally();
  }
}

package io.pollux.stress;

import io.pollux.core.Embedding;
import io.pollux.core.EventLoop;
import io.pollux.core.Timer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZI_Result;

@JCStressTest
@Outcome(
    id = "false, 1",
    expect = Expect.ACCEPTABLE,
    desc = "The task ran before the detach ended.")
@Outcome(id = "false, 0", expect = Expect.ACCEPTABLE, desc = "The posted turn did nothing.")
@Outcome(expect = Expect.FORBIDDEN, desc = "A turn ran after the detach.")
@State
public class PermitAgainstDetach {
  private final Race<Embedding> race = new Race<>();
  private volatile boolean detached;

  @Actor
  public void host(ZI_Result result) {
    EventLoop loop = Race.loop();
    CompletableFuture<Runnable> posted = new CompletableFuture<>();
    Embedding embedding = Embedding.attach(loop, posted::complete);
    Timer task =
        loop.schedule(
            Duration.ZERO,
            () -> {
              result.r1 = detached;
              result.r2++;
            });
    Runnable turn = posted.join();
    race.start(embedding);
    if (ThreadLocalRandom.current().nextInt(8) == 0) {
      race.awaitOther(); // a detach takes long, since it ends a thread
    }
    turn.run();
    race.awaitOther();
    task.cancel();
  }

  @Actor
  public void detach() {
    race.join(
        embedding -> {
          embedding.close();
          detached = true;
        });
  }
}

package io.pollux.stress;

import io.pollux.core.EventLoop;
import java.util.concurrent.RejectedExecutionException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

@JCStressTest
@Outcome(id = "1, 0", expect = Expect.ACCEPTABLE, desc = "The task ran.")
@Outcome(id = "0, 1", expect = Expect.ACCEPTABLE, desc = "The task was rejected.")
@Outcome(expect = Expect.FORBIDDEN, desc = "Both, or neither.")
@State
public class PostAgainstShutdown {
  private final Race<EventLoop> race = new Race<>();

  @Actor
  public void shutDown() {
    EventLoop loop = EventLoop.create();
    race.start(loop);
    loop.close();
  }

  @Actor
  public void post(II_Result result) {
    race.join(
        loop -> {
          try {
            loop.execute(() -> result.r1++);
          } catch (RejectedExecutionException _) {
            result.r2++;
          }
        });
  }
}

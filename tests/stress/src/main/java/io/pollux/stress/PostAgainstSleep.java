package io.pollux.stress;

import io.pollux.core.EventLoop;
import io.pollux.core.Timer;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

@JCStressTest
@Outcome(id = "true", expect = Expect.ACCEPTABLE, desc = "The post woke the loop.")
@Outcome(expect = Expect.FORBIDDEN, desc = "The loop slept on until its timer.")
@State
public class PostAgainstSleep {
  private final Race<EventLoop> race = new Race<>();
  private boolean ran;

  @Actor
  public void sleep(Z_Result result) {
    EventLoop loop = Race.loop();
    Timer rescue = loop.schedule(Duration.ofSeconds(10), () -> {});
    race.start(loop);
    while (!ran) {
      loop.runOnce();
    }
    result.r1 = rescue.cancel();
  }

  @Actor
  public void post() {
    race.join(loop -> loop.execute(() -> ran = true));
  }
}

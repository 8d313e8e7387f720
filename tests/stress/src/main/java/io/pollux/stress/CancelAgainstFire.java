package io.pollux.stress;

import io.pollux.core.Timer;
import java.time.Duration;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

@JCStressTest
@Outcome(id = "true, false", expect = Expect.ACCEPTABLE, desc = "It fired.")
@Outcome(id = "false, true", expect = Expect.ACCEPTABLE, desc = "It was cancelled.")
@Outcome(expect = Expect.FORBIDDEN, desc = "Both, or neither.")
@State
public class CancelAgainstFire {
  private final Race<Timer> race = new Race<>();

  @Actor
  public void fire(ZZ_Result result) {
    race.start(Race.loop().schedule(Duration.ZERO, () -> result.r1 = true));
    Race.loop().runNoWait();
    race.awaitOther();
    Race.loop().runNoWait();
  }

  @Actor
  public void cancel(ZZ_Result result) {
    race.join(timer -> result.r2 = timer.cancel());
  }
}

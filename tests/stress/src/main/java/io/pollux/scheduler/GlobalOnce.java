package io.pollux.scheduler;

import io.pollux.scheduler.internal.Closer;
import io.pollux.scheduler.internal.Global;
import io.pollux.scheduler.internal.RunningScheduler;
import io.pollux.stress.Race;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

@JCStressTest
@Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "It was started once, and both got that one.")
@Outcome(expect = Expect.FORBIDDEN, desc = "It was started twice.")
@State
public class GlobalOnce {
  private final Race<Global> race = new Race<>();
  private final Set<Scheduler> seen = ConcurrentHashMap.newKeySet();

  @Actor
  public void getAndEnd(I_Result result) {
    Global global = new Global(builder -> builder.start(true));
    global.configure(builder -> builder.loops(1));
    race.start(global);
    seen.add(global.get());
    race.awaitOther();
    result.r1 = seen.size();
    for (Scheduler scheduler : seen) {
      Closer closer = ((RunningScheduler) scheduler).closer;
      closer.begin(Duration.ZERO);
      closer.ended.join();
    }
  }

  @Actor
  public void get() {
    race.join(global -> seen.add(global.get()));
  }
}

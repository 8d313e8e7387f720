package io.pollux.stress;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.Embedding;
import io.pollux.core.EventLoop;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

@JCStressTest
@Outcome(id = "true", expect = Expect.ACCEPTABLE, desc = "The host got a turn for the task.")
@Outcome(expect = Expect.FORBIDDEN, desc = "A post at the end of a turn woke nobody.")
@State
public class PermitAgainstPost {
  private record Hosted(EventLoop loop, BlockingQueue<Runnable> turns) {
    static Hosted attach() {
      Hosted hosted = new Hosted(EventLoop.create(), new LinkedBlockingQueue<>());
      Embedding.attach(hosted.loop, hosted.turns::add);
      return hosted;
    }

    boolean runTurn() {
      try {
        Runnable turn = turns.poll(5, SECONDS);
        if (turn != null) {
          turn.run();
        }
        return turn != null;
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static final ThreadLocal<Hosted> HOSTED = ThreadLocal.withInitial(Hosted::attach);

  private final Race<EventLoop> race = new Race<>();
  private boolean ran;

  @Actor
  public void host(Z_Result result) {
    Hosted hosted = HOSTED.get();
    hosted.loop.execute(() -> race.start(hosted.loop));
    while (!ran && hosted.runTurn()) {
      // Until the task has run, or no turn comes.
    }
    result.r1 = ran;
  }

  @Actor
  public void post() {
    race.join(loop -> loop.execute(() -> ran = true));
  }
}

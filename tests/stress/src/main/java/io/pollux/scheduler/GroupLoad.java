package io.pollux.scheduler;

import io.pollux.stress.Race;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

@JCStressTest
@Outcome(
    id = "2, 0",
    expect = Expect.ACCEPTABLE,
    desc = "Both requests were counted, and then neither.")
@Outcome(expect = Expect.FORBIDDEN, desc = "A count was lost.")
@State
public class GroupLoad {
  private final Race<TargetGroup<String, String>> race = new Race<>();
  private CompletableFuture<String> other;

  @Actor
  public void requestOnTheLoop(II_Result result) {
    Client client = Client.OF_ACTOR.get();
    int before = client.load();
    race.start(client.group);
    CompletableFuture<String> own = client.group.request("a");
    race.awaitOther();
    result.r1 = client.load() - before;
    Client.runUntil(() -> own.isDone() && other.isDone());
    result.r2 = client.load() - before;
  }

  @Actor
  public void requestFromOutside() {
    race.join(group -> other = group.request("b"));
  }
}

package io.pollux.core.internal.poller;

import io.pollux.linux.Descriptors;
import io.pollux.linux.Errno;
import io.pollux.linux.EventFd;
import io.pollux.stress.Race;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.Z_Result;

/** In this package to reach the eventfd alone: ending a whole loop is too slow to race with. */
@JCStressTest
@Outcome(id = "false", expect = Expect.ACCEPTABLE, desc = "The number's next owner is untouched.")
@Outcome(expect = Expect.FORBIDDEN, desc = "A signal was written after the close.")
@State
public class SignalAgainstClose {
  private final Race<Wakeup> race = new Race<>();

  @Actor
  public void close(Z_Result result) {
    try {
      Poller poller = new Poller(new Resources(new TimerHeap()), 1);
      Wakeup wakeup = new Wakeup(poller, () -> {});
      wakeup.beforeSleep();
      race.start(wakeup);
      wakeup.close();
      int nextOwner = Errno.check(EventFd.create(), "eventfd");
      race.awaitOther();
      result.r1 = Descriptors.readCounter(nextOwner) > 0;
      Descriptors.close(nextOwner);
      poller.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Actor
  public void signal() {
    race.join(Wakeup::signal);
  }
}

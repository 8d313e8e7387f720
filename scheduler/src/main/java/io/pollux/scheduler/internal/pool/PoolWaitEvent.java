package io.pollux.scheduler.internal.pool;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;

@Name("io.pollux.PoolWait")
@Label("Pool Wait")
@Description("A request waited this long for a connection of its target")
@Category("Pollux")
@Threshold("20 ms")
@StackTrace(false)
final class PoolWaitEvent extends Event {
  @Label("Target")
  final String target;

  PoolWaitEvent(String target) {
    this.target = target;
  }
}

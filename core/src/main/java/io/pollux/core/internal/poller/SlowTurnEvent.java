package io.pollux.core.internal.poller;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;

@Name("io.pollux.SlowTurn")
@Label("Slow Turn")
@Description("A loop went this long without looking for I/O")
@Category("Pollux")
@Threshold("20 ms")
@StackTrace(false)
final class SlowTurnEvent extends Event {}

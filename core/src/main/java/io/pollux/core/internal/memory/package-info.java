/**
 * The memory budget. A {@link io.pollux.core.internal.memory.MemoryBudget} is shared by a group's
 * loops, each of which has a {@link io.pollux.core.internal.memory.LoopBudget} with a {@link
 * io.pollux.core.internal.memory.PeerMemory} for each connection or stream that holds something.
 */
@NullMarked
package io.pollux.core.internal.memory;

import org.jspecify.annotations.NullMarked;

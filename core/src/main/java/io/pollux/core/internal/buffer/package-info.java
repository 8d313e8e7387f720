/**
 * Where bytes wait. Whatever outlives a turn is on the heap; native memory is a few fixed areas per
 * loop, through which bytes pass on their way to and from the kernel. Confined to one loop.
 */
package io.pollux.core.internal.buffer;

/**
 * A thin mirror of the kernel. Unless it says otherwise, each method makes one system call and
 * returns its result, or the negated errno. Constants keep their C names.
 */
package io.pollux.linux;

package io.pollux.core;

/**
 * Who made the other end of a Unix socket, as the kernel noted at that moment.
 *
 * @param pid the process, or 0 if it is not visible from this process's namespace
 * @param uid the effective user
 * @param gid the effective group
 */
public record PeerCredentials(long pid, long uid, long gid) {}

/** The PROXY protocol, by which a balancer passes on the addresses of its client. */
package io.pollux.core.internal.proxyprotocol;

/**
 * Handlers and filters for web services: {@link io.pollux.web.Events}, {@link io.pollux.web.Forms},
 * {@link io.pollux.web.Cookie}, {@link io.pollux.web.Gzip}, {@link io.pollux.web.Cors}, {@link
 * io.pollux.web.AccessLog} and {@link io.pollux.web.ReverseProxy}.
 */
package io.pollux.web;

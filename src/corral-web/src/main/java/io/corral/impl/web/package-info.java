/**
 * The routes of the HTTP API and the status page. They reach the node through {@code Corral} and
 * {@code io.corral.spi}.
 */
@NullMarked
package io.corral.impl.web;

import org.jspecify.annotations.NullMarked;

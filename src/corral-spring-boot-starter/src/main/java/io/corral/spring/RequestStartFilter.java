package io.corral.spring;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.core.Ordered;
import org.springframework.web.filter.OncePerRequestFilter;

/**
 * Notes where each request begins. With {@code spring.jpa.open-in-view}, a method may be given an
 * entity that its request has read at any time since.
 */
final class RequestStartFilter extends OncePerRequestFilter implements Ordered {
  private final Transactions transactions;

  RequestStartFilter(Transactions transactions) {
    this.transactions = transactions;
  }

  @Override
  public int getOrder() {
    return Ordered.HIGHEST_PRECEDENCE;
  }

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain rest)
      throws ServletException, IOException {
    transactions.onRequest();
    try {
      rest.doFilter(request, response);
    } finally {
      transactions.onRequestEnded();
    }
  }
}

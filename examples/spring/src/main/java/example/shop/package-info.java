/** A shop that caches its products. It uses only Spring. */
package example.shop;

/*
 * stops.h: the reasons why nothing is being recorded.
 *
 * Whoever stops recording sets a bit in cw_stops and clears every ring's limit. That sends each
 * CPU's next event to C, where its ring notes the gap. So a hook can stop or start all CPUs without
 * waiting for them.
 */
#ifndef CW_RECORD_STOPS_H
#define CW_RECORD_STOPS_H

/* CW_STOP_ bits. */
extern unsigned cw_stops;

/* These work in any context, and return the bits as they were. */
unsigned cw_stops_add(unsigned stops);
unsigned cw_stops_remove(unsigned stops);

#endif

/* verbs.h: this folder's verbs. Each gets the arguments from its own name on. */
#ifndef IMAGE_VERBS
#define IMAGE_VERBS

int verb_check(int argc, char **argv);
int verb_prepare(int argc, char **argv);
int verb_probe(int argc, char **argv);
int verb_sites(int argc, char **argv);
int verb_symbolize(int argc, char **argv);

#endif

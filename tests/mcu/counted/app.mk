TRACE ?= counted.c:* !main qsort *strtol* strchr

# probe.tcl: OpenOCD's half of `make load`, `flash`, `debug`, `debug-server` and `rtt`.
# Usage: openocd -f tools/probe.tcl -c 'run VERB [ARGUMENT]'
# The environment gives CW_BOARD, CW_ADAPTER, CW_IMAGE, CW_GDB_PORT and CW_RTT_PORT.

set board_folder boards/$env(CW_BOARD)
set build_folder build/$env(CW_BOARD)

# What OpenOCD logs when it cannot connect, and what to do about it. The first match counts.
set remedies {
	{LIBUSB_ERROR_ACCESS|Permission denied|Access denied}
	{You may not open the adapter. Join the group that owns it, as with
	 `sudo adduser $USER plugdev`, log in again, and plug the adapter in again.}

	{couldn't bind}
	{The port for GDB is taken. End the other server, or choose a port with GDB_PORT=N.}

	{LIBUSB_ERROR_BUSY|resource busy}
	{Another program is using the adapter. End it: it may be an earlier OpenOCD.}

	{no device found|No J-Link device|unable to (open|find)|open failed|Error on socket}
	{The adapter was not found. Plug it in and switch the board on, or name another with
	 ADAPTER=NAME.}

	{doesn't support '.*' transport}
	{This board needs an adapter that speaks JTAG. Name one with ADAPTER=NAME.}

	{all (ones|zeroes)|UNEXPECTED|IR capture error}
	{The adapter works, but the board does not answer as it should. Check its power, the JTAG
	 wiring, and that BOARD names it.}
}

proc remedy_for {log} {
	foreach {symptom remedy} $::remedies {
		if {[regexp -nocase $symptom $log]} {
			return [regsub -all {\n\s+} $remedy "\n"]
		}
	}
	return "OpenOCD could not reach the board. Check its power, its cables and ADAPTER=."
}

proc adapter_file {name} {
	set choices "a *.cfg file, or a name from OpenOCD's interface folder, such as jlink"

	if {$name eq ""} {
		error "This board has no adapter of its own. Set ADAPTER to $choices."
	}
	set file $name.cfg
	foreach path [list $::board_folder/$file interface/$file interface/ftdi/$file $name] {
		if {[string match *.cfg $path] && ![catch {find $path} found]} {
			return $found
		}
	}
	error "There is no adapter called $name. Set ADAPTER to $choices."
}

# Stops every core, ready for writes to RAM. A board's openocd.cfg may replace this.
proc callwake_halt {} {
	set first [target current]

	foreach core [target names] {
		if {[$core cget -type] ne "mem_ap" && [$core was_examined]} {
			targets $core
			halt
		}
	}
	targets $first
}

# OpenOCD tells why it failed only in its log, which is kept aside so that it can be read here.
proc connect {port} {
	set adapter [adapter_file $::env(CW_ADAPTER)]
	set log_path $::build_folder/openocd.log

	bindto 127.0.0.1
	gdb_port $port
	tcl_port disabled
	telnet_port disabled

	log_output $log_path
	set failed [catch {
		uplevel #0 [list source $adapter]
		uplevel #0 [list source $::board_folder/openocd.cfg]
		init
	} cause]
	log_output default

	set file [open $log_path]
	set log [$file read]
	$file close

	# Neither a silent board nor a taken port makes `init` fail.
	if {$failed || ![[target current] was_examined] || [string match "*couldn't bind*" $log]} {
		set errors [lrange [regexp -all -inline -line {^Error: .*} $log] 0 2]
		if {$cause ne "" && ![string is integer $cause]} {
			lappend errors $cause
		}
		lappend errors "OpenOCD's whole log is in $log_path."
		error "[join $errors \n]\n\n[remedy_for $log$cause]"
	}
}

# Without OpenOCD's parting remarks, which after an error include Tcl's backtrace.
proc leave {message args} {
	echo $message
	log_output /dev/null
	shutdown {*}$args
}

# OpenOCD's verify_image needs a checksum routine, which its aarch64 target lacks.
proc read_back {image} {
	set copy $::build_folder/read-back.bin
	set total 0
	set segments [regexp -all -inline -line {^ +LOAD +(\S+) +\S+ +(\S+) +(\S+)} \
		[exec readelf --segments --wide -- $image]]

	foreach {- offset address size} $segments {
		if {$size == 0} {
			continue
		}
		dump_image $copy $address $size
		if {[catch {exec cmp -s -n $size -i $offset:0 -- $image $copy}]} {
			error [format "The memory from 0x%x did not keep the image. Is it RAM, and has\
				it been set up?" $address]
		}
		incr total $size
	}
	echo "verified $total bytes"
}

proc verb_load {entry} {
	set image $::env(CW_IMAGE)

	connect disabled
	callwake_halt
	echo [string trim [load_image $image 0 elf]]
	read_back $image
	callwake_start $entry
	echo "Started $image at [format 0x%x $entry]."
}

proc verb_flash {file} {
	connect disabled
	callwake_flash $file
}

proc verb_program {} {
	connect disabled
	program $::env(CW_IMAGE) verify reset
}

proc port_from {setting} {
	set port $::env(CW_$setting)

	if {![regexp {^[1-9][0-9]{0,4}$} $port] || $port > 65535} {
		error "$setting=$port is not a port number."
	}
	return $port
}

proc verb_rtt {ram size} {
	set port [port_from RTT_PORT]

	connect disabled
	if {[[target current] cget -type] eq "riscv"} {
		error "OpenOCD cannot read this chip's memory while it runs. Use its UART."
	}
	rtt setup $ram $size "SEGGER RTT"
	rtt start
	if {[catch {rtt channellist}]} {
		error "The firmware has no RTT channel. Flash it with CONSOLE=rtt, or call cw_rtt_start()."
	}
	rtt polling_interval 10
	if {[catch {rtt server start $port 0}]} {
		error "The port for RTT is taken. End the other server, or choose a port with RTT_PORT=N."
	}
	echo "Serving RTT. For the console: build/host/callwake monitor 127.0.0.1:$port --log FILE"
}

proc verb_serve {} {
	set port [port_from GDB_PORT]

	# Otherwise memory that cannot be read passes for zeros.
	gdb_report_data_abort enable
	connect $port
	# OpenOCD halts the board for a client, but would not let it go on afterwards.
	[target current] configure -event gdb-detach resume
	echo "Serving GDB on 127.0.0.1:$port"
}

proc run {args} {
	if {[catch $args message]} {
		leave [expr {[string is integer $message] ? "OpenOCD failed." : $message}] error
	} elseif {[lindex $args 0] ni {verb_serve verb_rtt}} {
		leave "For its console: build/host/callwake monitor SERIAL_PORT --log FILE"
	}
}

# OpenOCD prints a script's result.
return

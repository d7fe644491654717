# Set-up for Debian and Ubuntu. The README has the uv commands for Windows and macOS.

# X and OpenGL libraries for PsychoPy and Qt, fonts, a virtual screen, what the tests need to
# stand in for a desktop, and venv to hold uv.
SYSTEM_PACKAGES = libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render0 \
	libxcb-render-util0 libxcb-shape0 libxcb-shm0 libxcb-sync1 libxcb-xfixes0 libxcb-xinerama0 \
	libxcb-xkb1 libxkbcommon-x11-0 libx11-xcb1 libxext6 libdbus-1-3 libfontconfig1 libglib2.0-0 \
	libgl1 libegl1 libglu1-mesa libglx-mesa0 libgl1-mesa-dri libxi6 libxinerama1 libxxf86vm1 \
	libsm6 libice6 fonts-dejavu-core fonts-wqy-microhei fonts-lohit-deva xvfb xauth x11-xkb-utils \
	x11-xserver-utils xdotool openbox locales python3-venv
# For test-long: R, which recomputes a report's ANOVAs.
R_PACKAGES = r-base-core r-cran-afex
# For test-windows: Wine, a way to find fonts, and a linker for one library that Wine lacks.
WINE_PACKAGES = wine wine64 fonts-wine fontconfig binutils-mingw-w64-x86-64
# For installer.
INSTALLER_PACKAGES = nsis
WINE_DIR ?= .wine
UV = .tools/bin/uv
BIN = .venv/bin
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: docs demo test test-long test-windows installer test-installer lint install system constraints

demo: install
	$(BIN)/forage-lab demo

# Three workers for two cores, since tests of the real window spend much of their time waiting.
test: install
	$(BIN)/pytest -n 3 --dist worksteal

test-long: SYSTEM_PACKAGES += $(R_PACKAGES)
test-long: install
	$(BIN)/pytest -n 2 --dist worksteal -m long

# Needs micromamba. WINE_OPTIONS="--only suite -k export" runs a part.
test-windows: SYSTEM_PACKAGES += $(WINE_PACKAGES)
test-windows: install
	$(BIN)/python -m tests.windows "$(WINE_DIR)" $(WINE_OPTIONS)

# Needs micromamba. Writes dist/forage-lab-VERSION-setup.exe.
installer: SYSTEM_PACKAGES += $(INSTALLER_PACKAGES)
installer: install
	$(BIN)/python -m installer

test-installer: SYSTEM_PACKAGES += $(WINE_PACKAGES)
test-installer: installer
	$(BIN)/python -m tests.windows "$(WINE_DIR)" --only installer $(WINE_OPTIONS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python docs/reference/generate.py

install: system .venv/installed

# A dry run names what is missing, and follows packages that a later Debian renamed.
system:
	@plan=$$(apt-get install --dry-run --no-upgrade --no-install-recommends $(SYSTEM_PACKAGES) 2>&1); \
	if [ $$? -ne 0 ] || echo "$$plan" | grep -q '^Inst'; then \
		echo "Installing with apt: $(SYSTEM_PACKAGES)"; \
		$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y -qq --no-upgrade --no-install-recommends $(SYSTEM_PACKAGES); \
	fi

$(UV): | system
	@echo "Installing uv into .tools/"
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt | $(UV)
	@echo "Installing Forage Lab and the Python packages pinned in constraints.txt into .venv/"
	$(UV) venv --quiet --allow-existing --python 3.11 .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode -c constraints.txt -e '.[dev]'
	$(BIN)/python -m compileall -q forage_lab paradigms stimuli
	touch $@

constraints: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml -o constraints.txt

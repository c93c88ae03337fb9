/** Runs before each test file, since the helpers keep a browser and register hooks when they are imported. */
import { vi } from 'vitest';

vi.resetModules();
